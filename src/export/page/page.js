// Plays the page's video with the keys of Kinora's own player. Places in the piece are frame numbers.
// Every name and subtitle is shown through `textContent`, so that it stays text.
const $ = (id) => document.getElementById(id);
const piece = JSON.parse($("piece").textContent);
const { fps, chapters, waits, cues } = piece;
const [video, last] = [$("video"), piece.frames - 1];

// ---- The transport ----

/** The fastest that browsers play a video. Beyond that, and backward, we seek from frame to frame. */
const FASTEST_NATIVE = 16;
const transport = { frame: 0, speed: 1, playing: false, waiting: false, looping: piece.looping, a: null, b: null };
/** While we seek from frame to frame: the exact place, and the clock when that was worked out. */
let shuttle = null;
/** Whether the video has yet to be told of the frame, because it was busy with an earlier one. */
let isStale = false;
let hasStarted = false;

const isNative = () => transport.playing && !shuttle;

function showFrame() {
  isStale = video.seeking;
  // The middle of a frame's time is safe from rounding.
  if (!isStale) video.currentTime = (transport.frame + 0.5) / fps;
}

function seek(frame) {
  transport.frame = Math.max(0, Math.min(last, frame));
  transport.waiting = false;
  if (shuttle) shuttle.place = transport.frame;
  showFrame();
}

function pause() {
  [transport.playing, transport.waiting, shuttle] = [false, false, null];
  video.pause();
  showFrame();
}

function play(speed = transport.speed) {
  if (!transport.waiting && transport.frame === (speed > 0 ? last : 0)) {
    if (speed < 0 && !transport.looping) return pause();
    seek(speed > 0 ? 0 : last);
  }
  Object.assign(transport, { speed, playing: true, waiting: false });
  hasStarted = true;
  if (speed < 0 || speed > FASTEST_NATIVE) {
    shuttle = { place: transport.frame, clock: performance.now() };
    video.pause();
  } else {
    [shuttle, video.playbackRate] = [null, speed];
    video.play().catch((error) => error.name === "AbortError" || act(pause));
  }
}

function waitAt(frame) {
  transport.frame = frame;
  pause();
  transport.waiting = true;
}

/** Moves on to where the clock has got, heeding waits, the range that repeats, and the ends. */
function advance() {
  if (!transport.playing || (isNative() && (video.seeking || isStale))) return;
  const { frame, speed, a, b } = transport;
  let place = video.ended ? last + 1 : video.currentTime * fps;
  if (shuttle) {
    const now = performance.now();
    place = shuttle.place + ((now - shuttle.clock) / 1000) * fps * speed;
    shuttle = { place, clock: now };
  }
  const [start, end] = b === null ? [0, last] : [a, b];
  // Stopping half a frame early keeps the next slide from flashing up.
  const wait = speed > 0 ? waits.find((wait) => wait > frame && wait <= Math.min(place + 0.5, end)) : undefined;
  if (wait !== undefined) return waitAt(wait);
  if (speed > 0 ? place < end + 1 : place >= start) {
    transport.frame = Math.max(0, Math.min(last, Math.floor(place)));
    if (shuttle && transport.frame !== frame) showFrame();
  } else if (transport.looping || b !== null) {
    seek(speed > 0 ? start : end);
    play();
  } else {
    [transport.frame, transport.speed] = [speed > 0 ? last : 0, 1];
    pause();
  }
}

function setSpeed(speed) {
  transport.speed = Math.sign(speed) * Math.max(1 / 16, Math.min(32, Math.abs(speed)));
  if (transport.playing) play();
}

/** Twice as fast on each press. */
function wind(sign) {
  const speed = transport.playing ? transport.speed * sign : 0;
  play(sign * (speed >= 1 ? Math.min(32, 2 * speed) : sign > 0 ? 2 : 1));
}

function step(frames) {
  pause();
  seek(transport.frame + frames);
}

const chapterAt = (frame) => chapters.findLast((chapter) => chapter.frame <= frame);
const goOn = () => (transport.frame === last ? pause() : play());
const slideBack = () => {
  const wait = waits.findLast((wait) => wait < transport.frame);
  wait === undefined ? step(-transport.frame) : waitAt(wait);
};

const view = { subtitles: piece.showsCues, hidden: false, touched: performance.now() };
const toggleDialog = (dialog) => (dialog.open ? dialog.close() : dialog.showModal());
const actions = {
  toggle: () => (transport.waiting ? goOn() : transport.playing ? pause() : play()),
  pause,
  stop: () => (step(-transport.frame), setSpeed(1)),
  forward: () => wind(1),
  rewind: () => wind(-1),
  slower: () => setSpeed(transport.speed / 2),
  faster: () => setSpeed(transport.speed * 2),
  normal: () => setSpeed(1),
  nextFrame: () => step(1),
  previousFrame: () => step(-1),
  later: () => (transport.waiting ? goOn() : seek(transport.frame + Math.ceil(fps))),
  earlier: () => (transport.waiting ? slideBack() : seek(transport.frame - Math.ceil(fps))),
  nextChapter: () =>
    transport.waiting ? goOn() : seek(chapters.find((next) => next.frame > transport.frame)?.frame ?? last),
  // As on a disc, it first goes to the start of this chapter, unless that has only just been passed.
  previousChapter: () =>
    transport.waiting ? slideBack() : seek(chapterAt(transport.frame - (transport.playing ? fps : 1))?.frame ?? 0),
  start: () => seek(0),
  end: () => step(last),
  repeat() {
    const { a, b, frame } = transport;
    const range = a === null ? [frame, null] : b === null && frame !== a ? [a, frame].sort((x, y) => x - y) : [null, null];
    [transport.a, transport.b] = range;
  },
  loop: () => (transport.looping = !transport.looping),
  goOn: () => transport.waiting && goOn(),
  chapters: () => chapters.length && toggleDialog($("chapters")),
  subtitles: () => (view.subtitles = !view.subtitles),
  mute: () => (video.muted = !video.muted),
  hide: () => (view.hidden = !view.hidden),
  fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : $("player").requestFullscreen?.()),
  help: () => toggleDialog($("help")),
};

/** For each line of the help: the keys as shown, what they do, and the action of each key. */
const KEYS = [
  ["Space", "play or pause; go on after a wait", { " ": "toggle", Enter: "goOn" }],
  ["K, S", "pause; stop", { k: "pause", s: "stop" }],
  ["L, J", "fast-forward, rewind: faster on each press", { l: "forward", j: "rewind" }],
  ["[ ]", "slower, faster", { "[": "slower", "-": "slower", "]": "faster", "=": "faster" }],
  ["Backspace", "normal speed", { Backspace: "normal" }],
  [". ,", "a frame forward, back", { ".": "nextFrame", ",": "previousFrame" }],
  ["→ ←", "a second forward, back; a slide during a wait", { ArrowRight: "later", ArrowLeft: "earlier" }],
  ["PageDown, PageUp", "a chapter; a slide during a wait", { PageDown: "nextChapter", PageUp: "previousChapter" }],
  ["Home, End", "first frame, last frame", { Home: "start", End: "end" }],
  ["A", "set A; set B and repeat; stop repeating", { a: "repeat" }],
  ["R", "loop on or off", { r: "loop" }],
  ["C, V, M", "chapters, subtitles, sound", { c: "chapters", v: "subtitles", m: "mute" }],
  ["H, F", "hide the controls; fullscreen", { h: "hide", f: "fullscreen" }],
  ["?", "this help", { "?": "help", F1: "help" }],
];
const bindings = new Map(KEYS.flatMap(([, , keys]) => Object.entries(keys)));

// ---- What is shown ----

function clock(frame) {
  const seconds = Math.floor(frame / fps);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function element(parent, tag, text, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function draw() {
  const { frame, speed, playing, waiting, looping, a, b } = transport;
  const seconds = (frame + 0.5) / fps;
  const spoken = cues.filter((cue) => view.subtitles && cue.start <= seconds && seconds < cue.end);
  const state = [
    waiting && `Slide ${waits.indexOf(frame) + 1} of ${waits.length}`,
    speed !== 1 && `${speed}×`,
    a !== null && (b === null ? "A–" : "A–B"),
    looping && "Loop",
  ];
  setText("subtitle", spoken.map((cue) => cue.text).join("\n"));
  setText("state", state.filter(Boolean).join(" · "));
  setText("clock", `${clock(frame)} / ${clock(piece.frames)}`);
  setText("chapter", chapterAt(frame)?.name ?? "");
  if (video.readyState && !video.error) setText("notice", hasStarted || frame > 0 ? "" : "▶ Play");
  $("seek").value = frame;
  $("seek").style.setProperty("--done", `${(100 * frame) / Math.max(1, last)}%`);
  $("toggle").ariaLabel = playing ? "Pause" : "Play";
  $("captions").ariaPressed = view.subtitles;
  $("sound").ariaPressed = !video.muted;
  const isUntouched = (playing || waiting) && performance.now() - view.touched > 2500;
  $("player").classList.toggle("idle", view.hidden || isUntouched);
  $("player").classList.toggle("playing", playing);
  Object.assign($("player").dataset, { frame, state: waiting ? "waiting" : playing ? "playing" : "paused" });
}

let request = null;
/** Runs `action` and shows the result. Frames are asked for only while it plays. */
function act(action) {
  advance();
  action?.();
  draw();
  if (transport.playing) request ??= requestAnimationFrame(() => ((request = null), act()));
}

let idleTimer;
function wake() {
  view.touched = performance.now();
  clearTimeout(idleTimer);
  idleTimer = setTimeout(draw, 2600);
  draw();
}

// ---- Setting up ----

$("player").style.setProperty("--aspect", piece.size[0] / piece.size[1]);
$("seek").max = last;
$("captions").hidden = !cues.length;
$("sound").hidden = !piece.hasSound;
$("full").hidden = !document.fullscreenEnabled;
for (const [kind, frames] of [["chapter", chapters.map((one) => one.frame)], ["wait", waits]]) {
  for (const frame of frames.filter(Boolean)) {
    element($("ticks"), "i", "", { className: kind }).style.left = `${(100 * frame) / last}%`;
  }
}
for (const { name, frame } of chapters) {
  const onclick = () => act(() => seek(frame));
  element(element($("chapters"), "button", name || "Start", { onclick, dir: "auto" }), "time", clock(frame));
}
for (const [keys, what] of KEYS) {
  element($("help").firstChild, "dt", keys);
  element($("help").firstChild, "dd", what);
}
for (const dialog of document.querySelectorAll("dialog")) dialog.onclick = () => dialog.close();
for (const button of document.querySelectorAll("[data-do]")) {
  // After a click, Space must play and pause, and not press that button again.
  button.onmousedown = (event) => event.preventDefault();
  button.onclick = () => act(actions[button.dataset.do]);
}
$("seek").oninput = (event) => {
  const frame = event.target.valueAsNumber;
  act(() => seek(frame));
};
$("seek").onpointerup = () => $("seek").blur();
$("picture").onclick = () => act(actions.toggle);
addEventListener("pointermove", wake);
addEventListener("pointerdown", wake);
addEventListener("keydown", (event) => {
  const isForButton = event.target.closest?.("button") && [" ", "Enter"].includes(event.key);
  if (isForButton || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const name = bindings.get(key) ?? (/^\p{L}$/u.test(key) && "goOn");
  if (!name) return;
  event.preventDefault();
  // A speaker who goes from slide to slide does not want the controls to show.
  if (!transport.waiting) wake();
  act(actions[name]);
});

// These also come in a hidden tab, where no frames are drawn.
for (const name of ["timeupdate", "ended", "loadeddata"]) video.addEventListener(name, () => act());
video.addEventListener("seeked", () => isStale && showFrame());
// The system's media keys work on the video itself.
video.addEventListener("pause", () => isNative() && video.paused && !video.ended && act(pause));
video.addEventListener("play", () => !transport.playing && !video.paused && act(play));
video.addEventListener("error", () => setText("notice", "This browser cannot play the page's video."));

const parts = [...document.querySelectorAll("script.video")].map((part) => {
  const text = atob(part.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  part.remove();
  return bytes;
});
video.src = URL.createObjectURL(new Blob(parts, { type: "video/mp4" }));
draw();
