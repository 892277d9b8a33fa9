const STYLE = `
  :host { display: block; position: relative; aspect-ratio: var(--kinora-aspect, 16 / 9); overflow: hidden;
    background: #0d0e12; color: #c3c8d2; font: 15px/1.5 system-ui, sans-serif; touch-action: pan-y;
    user-select: none; -webkit-user-select: none; -webkit-tap-highlight-color: transparent; }
  :host(:fullscreen) { touch-action: none; }
  :host([hidden]), [hidden] { display: none; }
  div, canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
  p, button { position: absolute; top: 50%; left: 50%; translate: -50% -50%; width: max-content; max-width: 84%; margin: 0;
    padding: .8em 1.3em; border-radius: 12px; background: #15171d; color: inherit; font: inherit; overflow-wrap: anywhere; }
  p { white-space: pre-wrap; user-select: text; -webkit-user-select: text; }
  button { border: 1px dashed #8d94a2; cursor: pointer; }
`;
/** Of several files that are dropped together, the one to open has the earliest of these endings. */
const MAIN_ENDINGS = ["glb", "gltf", "aseprite", "ase", "json", "svg", "svgz", "gif", "apng", "webp", "png"];

const modules = new Map();

/** Compiles a program once for all its players: from a URL, or from the script that `#id` names. */
function compile(source) {
  const read = async () => {
    if (!source.startsWith("#")) {
      const hint = location.protocol === "file:" ? "; serve this folder over HTTP, or build one HTML file" : "";
      const response = await fetch(source).catch((error) => Promise.reject(new Error(`cannot load ${source}: ${error.message}${hint}`)));
      if (!response.ok) throw new Error(`cannot load ${source}: status ${response.status}`);
      return response.arrayBuffer();
    }
    const text = atob(document.getElementById(source.slice(1)).textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  };
  if (!modules.has(source)) {
    modules.set(source, read().then(WebAssembly.compile));
    modules.get(source).catch(() => modules.delete(source));
  }
  return modules.get(source);
}

function finite(name, value, least = -Infinity) {
  if (!Number.isFinite(value) || value < least) throw new RangeError(`${name} cannot be ${value}`);
  return value;
}

/** `<kinora-player src="piece.wasm">`. Kinora's manual describes it, under "The web". */
class KinoraPlayer extends HTMLElement {
  static observedAttributes = ["src"];

  #program;
  #stop;
  #ready;
  #settle;
  #surface = document.createElement("div");
  #notice = Object.assign(document.createElement("p"), { role: "status" });
  #chooser = Object.assign(document.createElement("button"), { textContent: "Drop a model here, or choose one" });
  #style = document.createElement("style");
  #clips = [];
  #chapters = [];
  #opensFiles = false;
  #fullscreenRequests = 0;
  /** The state that events have told of. */
  #told = {};

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).append(this.#style, this.#surface, this.#notice, this.#chooser);
    this.#chooser.onclick = () => {
      const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
      input.onchange = () => this.#openOrComplain([...input.files].map((file) => [file.name, file]));
      input.click();
    };
    this.#reset();
  }

  connectedCallback() {
    if (!this.hasAttribute("tabindex")) this.tabIndex = 0;
    // A screen reader then passes keys on.
    this.role ??= "application";
    this.ariaLabel ??= this.getAttribute("label") ?? "Animation";
    if (!this.#stop && this.hasAttribute("src")) this.#load();
  }

  disconnectedCallback() {
    // One that has only been moved is connected again by then.
    queueMicrotask(() => this.isConnected || this.#reset());
  }

  attributeChangedCallback(_, before, now) {
    if (before === now) return;
    this.#reset();
    if (this.isConnected) this.connectedCallback();
  }

  /** Resolves to the element once it can be commanded, or rejects with why it cannot. */
  get ready() { return this.#ready; }
  get renderer() { return this.#program?.renderer; }
  get duration() { return this.#program?.state.duration; }
  get fps() { return this.#program?.state.fps; }
  get paused() { return this.#flag("paused"); }
  get waiting() { return this.#flag("waiting"); }
  get chapters() { return structuredClone(this.#chapters); }
  get clips() { return [...this.#clips]; }

  get frame() { return this.#program?.state.frame; }
  set frame(frame) { this.#command("frame", "", finite("frame", frame, 0)); }
  get time() { return this.#program?.state.time; }
  set time(seconds) { this.#command("time", "", finite("time", seconds, 0)); }
  get speed() { return this.#program?.state.speed; }
  set speed(speed) { this.#command("speed", "", finite("speed", speed)); }
  get chapter() { return this.#chapters.findLast(({ frame }) => frame <= this.frame)?.name; }
  set chapter(name) { this.#command("chapter", name); }
  get clip() { return this.#clips[this.#program?.state.clip]; }
  set clip(name) { this.#command("clip", name); }
  get loop() { return this.#flag("loop"); }
  set loop(isOn) { this.#command("loop", "", Boolean(isOn)); }
  get muted() { return this.#flag("muted"); }
  set muted(isOn) { this.#command("muted", "", Boolean(isOn)); }
  get controls() { return this.#flag("controls"); }
  set controls(isOn) { this.#command("controls", "", Boolean(isOn)); }

  play() { this.#command("play"); }
  pause() { this.#command("pause"); }
  stop() { this.#command("stop"); }
  nextChapter() { this.#command("nextChapter"); }
  previousChapter() { this.#command("previousChapter"); }
  proceed() { this.#command("proceed"); }
  back() { this.#command("back"); }
  snapshot() { return this.#running().snapshot(); }

  /** Plays one of these `File`s, which may refer to the others. */
  open(files) {
    return this.#open((files instanceof File ? [files] : [...files]).map((file) => [file.webkitRelativePath || file.name, file]));
  }

  async #open(files) {
    await this.ready;
    if (!this.#opensFiles) throw new Error("only a program that ends in `run_or_play` opens files");
    if (!files.length) throw new Error("there is no file to open");
    const contents = await Promise.all(files.map(([, file]) => file.arrayBuffer()));
    files.forEach(([path], at) => this.#running().addFile(`/dropped/${path}`, new Uint8Array(contents[at])));
    const rank = ([path]) => MAIN_ENDINGS.indexOf(path.split(".").pop().toLowerCase()) >>> 0;
    const [main] = files.reduce((best, file) => (rank(file) < rank(best) ? file : best));
    this.#command("open", `/dropped/${main}`);
    this.#chooser.hidden = true;
  }

  /** For files that the visitor gave, where no caller would hear of a failure. */
  async #openOrComplain(files) {
    this.focus();
    try {
      await this.#open(await files);
    } catch (error) {
      this.#program?.command("complain", error.message);
    }
  }

  #flag(name) {
    return Boolean(this.#program?.state[name]);
  }

  #running() {
    if (!this.#program) throw new Error("the player is not running: await its `ready`");
    return this.#program;
  }

  #command(...command) {
    this.#running().command(...command);
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #say(text) {
    Object.assign(this.#notice, { textContent: text, hidden: !text });
  }

  #reset() {
    this.#stop?.abort();
    this.#program?.end();
    this.#surface.replaceChildren();
    [this.#program, this.#stop, this.#told, this.#opensFiles, this.#chooser.hidden] = [undefined, undefined, {}, false, true];
    [this.#clips, this.#chapters, this.#style.textContent] = [[], [], STYLE];
    this.#say("");
    // Whoever waits for a program that never started waits for the next.
    if (this.#settle) return;
    this.#ready = new Promise((resolve, reject) => (this.#settle = { resolve, reject }));
    this.#ready.catch(() => {});
  }

  async #load() {
    const { signal } = (this.#stop = new AbortController());
    this.#say("Loading…");
    try {
      const module = await compile(this.getAttribute("src"));
      const program = await Program.load(module, this, (...message) => this.#hear(...message));
      if (signal.aborted) return;
      this.#program = program;
      this.#surface.append(program.canvas);
      this.#say("");
      program.start();
      if (!this.#program) return;
      this.#command("label", this.getAttribute("label") ?? "");
      this.#command("touch", "", matchMedia("(pointer: coarse)").matches);
      if (this.hasAttribute("start")) this.#command("start", this.getAttribute("start"));
      if (this.hasAttribute("paused")) this.pause();
      if (this.hasAttribute("muted")) this.muted = true;
      if (this.hasAttribute("once")) this.loop = false;
      if (this.hasAttribute("bare")) this.controls = false;
      this.#watch(program, signal);
      this.#settle.resolve(this);
      this.#settle = undefined;
      this.#hear("state");
    } catch (error) {
      if (!signal.aborted) this.#hear("failure", error.message);
    }
  }

  /** Tells the program of its input, its size, and whether it can be seen. */
  #watch(program, signal) {
    listenForInput(this, this.#surface, program, signal);
    const on = (target, type, listener, once) => target.addEventListener(type, listener, { signal, once });
    let isInView = true;
    const look = () => program.setVisible(isInView && !document.hidden);
    const observers = [
      new ResizeObserver(() => program.wake()),
      new IntersectionObserver((entries) => look((isInView = entries.at(-1).isIntersecting))),
    ];
    observers.forEach((observer) => observer.observe(this));
    signal.addEventListener("abort", () => observers.forEach((observer) => observer.disconnect()));
    on(document, "visibilitychange", look);
    const followDensity = () => {
      program.wake();
      on(matchMedia(`(resolution: ${devicePixelRatio}dppx)`), "change", followDensity, true);
    };
    followDensity();
    on(this, "fullscreenchange", () => {
      // The player may have changed its mind again since it asked for this one.
      if (this.#fullscreenRequests) this.#fullscreenRequests--;
      else program.command("fullscreen", "", this.matches(":fullscreen"));
    });
    on(this, "dragover", (event) => this.#opensFiles && event.preventDefault());
    on(this, "drop", (event) => {
      if (!this.#opensFiles || !event.dataTransfer.files.length) return;
      event.preventDefault();
      this.#openOrComplain(droppedFiles(event.dataTransfer));
    });
  }

  #hear(kind, text, value) {
    switch (kind) {
      case "state":
        return this.#settle || this.#tellChanges();
      case "piece":
        return ([this.#clips, this.#chapters] = [[], []]);
      case "clip":
        return this.#clips.push(text);
      case "chapters":
        return (this.#chapters = []);
      case "mark":
        return this.#chapters.push({ name: text, frame: value });
      case "opens":
        return ([this.#opensFiles, this.#chooser.hidden] = [true, !value]);
      case "fullscreen":
        return this.#setFullscreen(Boolean(value));
      case "signal":
      case "chapter":
      case "looped":
      case "finished":
        return this.#emit(kind, { name: text, frame: Math.abs(value), backward: 1 / value < 0 });
      case "failure":
        this.#stop.abort();
        this.#program?.end();
        this.#program = undefined;
        this.#surface.replaceChildren();
        this.#say(text);
        this.#settle?.reject(new Error(text));
        this.#settle = undefined;
        console.error(text);
        return this.#emit("error", { message: text });
      case "error":
        return this.#emit("error", { message: text });
    }
  }

  #tellChanges() {
    if (!this.#program?.isPlayer) return;
    const [before, now] = [this.#told, (this.#told = { ...this.#program.state })];
    if (now.width !== before.width || now.height !== before.height) {
      this.#style.textContent = `${STYLE} :host { --kinora-aspect: ${now.width} / ${now.height}; }`;
    }
    if (now.paused !== before.paused) this.#emit(now.paused ? "pause" : "play");
    if (now.frame !== before.frame) this.#emit("frame", { frame: now.frame });
    if (now.waiting && !before.waiting) this.#emit("wait", { frame: now.frame });
  }

  async #setFullscreen(isOn) {
    if (isOn === this.matches(":fullscreen")) return;
    try {
      this.#fullscreenRequests++;
      await (isOn ? this.requestFullscreen() : document.exitFullscreen());
    } catch {
      this.#fullscreenRequests--;
      this.#program?.command("fullscreen", "", !isOn);
    }
  }
}

if (!customElements.get("kinora-player")) customElements.define("kinora-player", KinoraPlayer);
