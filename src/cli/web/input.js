/** miniquad's numbers for keys, which are GLFW's. A key that prints ASCII has that for its number. */
const KEYS = new Map([
  ...[
    [256, "Escape Enter Tab Backspace Insert Delete ArrowRight ArrowLeft ArrowDown ArrowUp PageUp PageDown Home End"],
    [290, "F1 F2 F3 F4 - F6 F7 F8 F9 F10"],
    [330, "NumpadDecimal NumpadDivide NumpadMultiply NumpadSubtract NumpadAdd NumpadEnter"],
    [340, "ShiftLeft ControlLeft AltLeft MetaLeft ShiftRight ControlRight AltRight MetaRight"],
    [44, "Comma Minus Period Slash"],
    [91, "BracketLeft Backslash BracketRight"],
  ].flatMap(([first, codes]) => codes.split(" ").map((code, at) => [code, first + at])),
  ...[..."0123456789"].flatMap((digit) => [[`Digit${digit}`, 48 + +digit], [`Numpad${digit}`, 320 + +digit]]),
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => [`Key${letter}`, letter.charCodeAt(0)]),
]);

/** A key goes by the ASCII that it prints, and otherwise by where it is, as on a Russian keyboard. */
function keyNumber({ key, code }) {
  const isPrinted = /^[ -~]$/.test(key) && !/^(Digit|Numpad)/.test(code);
  return isPrinted ? key.toUpperCase().charCodeAt(0) : KEYS.get(code);
}

/** Passes an element's keys, mouse and touches on to a program, until `signal` aborts. */
function listenForInput(element, surface, program, signal) {
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal, passive: false });
  const modifiers = (event) => event.shiftKey + 2 * event.ctrlKey + 4 * event.altKey + 8 * event.metaKey;
  const held = new Map();

  on(element, "keydown", (event) => {
    const key = keyNumber(event);
    if (event.composedPath()[0] !== element) return;
    const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
    if (key) {
      held.set(event.code, key);
      program.call("key_down", key, modifiers(event), event.repeat);
      if (!isShortcut && event.key !== "Tab") event.preventDefault();
    }
    if ([...event.key].length === 1 && !isShortcut && !event.repeat) program.call("key_press", event.key.codePointAt(0));
  });
  on(element, "keyup", (event) => {
    if (held.has(event.code)) program.call("key_up", held.get(event.code), modifiers(event));
    held.delete(event.code);
  });
  on(element, "focus", () => program.call("focus", true));
  on(element, "blur", () => program.call("focus", false));

  const place = (event) => {
    const { left, top, width, height } = surface.getBoundingClientRect();
    const { canvas } = program;
    return [((event.clientX - left) * canvas.width) / width, ((event.clientY - top) * canvas.height) / height];
  };
  ["pointerdown", "pointermove", "pointerup", "pointercancel"].forEach((type, phase) =>
    on(surface, type, (event) => {
      if (type === "pointerdown") {
        element.focus({ preventScroll: true });
        if (!document.pointerLockElement) surface.setPointerCapture(event.pointerId);
      }
      if (event.pointerType === "touch") return program.call("touch", 10 + phase, event.pointerId, ...place(event));
      program.call("mouse_move", ...place(event));
      if (document.pointerLockElement) program.call("raw_mouse_move", event.movementX, event.movementY);
      // A second button comes as a move. The DOM has the middle button before the right.
      const [button, bit] = [[0, 1], [2, 4], [1, 2]][event.button] ?? [];
      if (bit) program.call(event.buttons & bit ? "mouse_down" : "mouse_up", ...place(event), button);
      else if (type === "pointercancel") program.call("mouse_up", ...place(event), 0);
    }),
  );
  on(surface, "pointerleave", (event) => event.pointerType !== "touch" && program.command("leave"));
  on(surface, "contextmenu", (event) => event.preventDefault());
  on(surface, "wheel", (event) => {
    // Until the player is chosen, the wheel scrolls the page. A trackpad's pinch comes with Ctrl.
    if (!element.matches(":focus") && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = [1, 33, 800][event.deltaMode] * (program.isPlayer ? (event.ctrlKey ? 50 : 10) : 1);
    program.call("mouse_wheel", -event.deltaX * pixels, -event.deltaY * pixels);
  });
}

/** The files that were dropped, with those in any folders, each as its path and the `File`. */
async function droppedFiles(transfer) {
  const walk = async (entry) => {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
    const [reader, found] = [entry.createReader(), []];
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) found.push(...some);
    return (await Promise.all(found.map(walk))).flat();
  };
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return [...transfer.files].map((file) => [file.name, file]);
  return (await Promise.all(entries.filter(Boolean).map(walk))).flat();
}
