/** What the player reports after each frame and command, in the order of `player/page/link.rs`. */
const STATE = "frame time duration fps speed clip width height paused loop waiting muted controls".split(" ");
/** Without WebGL, a frame has at most this many pixels, unless the element has more points. */
const MOST_CPU_PIXELS = 1_000_000;

/** One instance of a WebAssembly program that uses miniquad, drawing on a canvas of its own. */
class Program {
  canvas = document.createElement("canvas");
  state = {};
  /** Whether it shows Kinora's player, and is not a game with a loop of its own. */
  isPlayer;

  #element;
  #module;
  #exports;
  #listener;
  #gl;
  #flat;
  #scratch;
  #speaker = new Speaker();
  #messages = [];
  #fetched = new Map();
  #fetches = 0;
  #isRunning = false;
  #hasEnded = false;
  #isBlocking = true;
  #isHighDpi = false;
  #scale = 1;
  #wantsFrame = false;
  #request = 0;
  /** When it went out of sight, if it is so now, and how long it was so before, in milliseconds. */
  #hiddenSince;
  #hiddenFor = 0;

  /** `listener` is given each of the player's messages, and `failure` or `state` as they happen. */
  static async load(module, element, listener) {
    const program = new Program();
    [program.#module, program.#element, program.#listener] = [module, element, listener];
    const imports = { env: program.#miniquadImports(), kinora: program.#playerImports() };
    const needed = WebAssembly.Module.imports(module);
    program.isPlayer = needed.some((one) => one.module === "kinora");
    for (const { module, name } of needed) {
      (imports[module] ??= {})[name] ??= () => {
        throw new Error(`the program calls ${module}.${name}, which kinora.js does not provide`);
      };
    }
    program.#exports = (await WebAssembly.instantiate(module, imports)).exports;
    return program;
  }

  /** Runs `main`, which builds the piece and returns. */
  start() {
    this.#guarded(() => {
      const exports = this.#exports;
      exports.kinora_keep_panics?.();
      for (const entry of this.#packed()) exports.kinora_add_file(...this.#give(new Uint8Array(entry)));
      if (exports.main(0, 0) !== 0) throw new Error(this.#lastWords() ?? "the program failed");
      if (!this.#isRunning) throw new Error("the program ended without opening a player");
    });
  }

  end() {
    this.#hasEnded = true;
    cancelAnimationFrame(this.#request);
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  call(name, ...values) {
    if (this.#isRunning) this.#guarded(() => this.#exports[name](...values));
  }

  /** Gives the player a command from `player/page/commands.rs`, and throws if it is refused. */
  command(name, text = "", value = 0) {
    if (!this.isPlayer) return;
    const line = new TextEncoder().encode(`${name} ${text}`);
    const refusal = this.#guarded(() => this.#exports.kinora_command(...this.#give(line), value));
    this.wake();
    if (refusal) throw new Error(refusal);
  }

  /** The frame as the CPU renderer draws it. */
  snapshot() {
    this.command("snapshot");
    return this.#snapshot;
  }
  #snapshot;

  addFile(path, bytes) {
    this.#exports.kinora_add_file(...this.#give(new TextEncoder().encode(`${path}\0`), bytes));
  }

  /** Asks for a frame, which comes once the program is in sight. */
  wake() {
    this.#wantsFrame = true;
    if (this.#hiddenSince === undefined && !this.#hasEnded) this.#request ||= requestAnimationFrame(() => this.#frame());
  }

  setVisible(isVisible) {
    if (isVisible === (this.#hiddenSince === undefined)) return;
    this.#hiddenFor += isVisible ? performance.now() - this.#hiddenSince : 0;
    this.#hiddenSince = isVisible ? undefined : performance.now();
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    if (this.#wantsFrame) this.wake();
  }

  get renderer() {
    return this.#gl ? "webgl" : "cpu";
  }

  #frame() {
    [this.#request, this.#wantsFrame] = [0, false];
    if (this.#fit()) this.call("resize", this.canvas.width, this.canvas.height);
    this.call("frame");
    if (!this.#isBlocking) this.wake();
  }

  /** Gives the canvas the element's size, and says whether that is a change. */
  #fit() {
    const points = [this.#element.clientWidth, this.#element.clientHeight].map((side) => Math.max(side, 1));
    const most = this.#gl ? 4096 / Math.max(...points) : Math.max(1, Math.sqrt(MOST_CPU_PIXELS / points[0] / points[1]));
    this.#scale = Math.min(this.#isHighDpi ? devicePixelRatio : 1, most);
    const [width, height] = points.map((side) => Math.ceil(side * this.#scale - 0.01));
    const hasChanged = width !== this.canvas.width || height !== this.canvas.height;
    if (hasChanged) Object.assign(this.canvas, { width, height });
    return hasChanged;
  }

  /** Runs the program's code, and only then the page's listeners, which may call it again. */
  #guarded(run) {
    if (this.#hasEnded) return;
    try {
      run();
    } catch (error) {
      this.end();
      const isTrap = error instanceof WebAssembly.RuntimeError;
      return void this.#listener("failure", (isTrap && this.#lastWords()) || error.message);
    }
    const messages = this.#messages.splice(0);
    messages.forEach((message) => this.#listener(...message));
    this.#listener("state");
    return messages.find(([kind]) => kind === "refusal")?.[1];
  }

  #lastWords() {
    const pointer = this.#exports.kinora_last_words?.();
    return pointer ? this.#text(pointer) : this.#logged;
  }
  #logged;

  /** Each is a path, a null, and the file. */
  #packed() {
    return WebAssembly.Module.customSections(this.#module, "kinora.file");
  }

  #text(pointer, length) {
    return readText(this.#exports.memory, pointer, length);
  }

  #view(Type, pointer, length) {
    return new Type(this.#exports.memory.buffer, pointer >>> 0, length);
  }

  /** Copies bytes into the program's memory, and gives their pointer and length. */
  #give(...parts) {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    const pointer = length < 2 ** 31 && this.#exports.kinora_allocate(length);
    if (!pointer) throw new Error(`there is not memory enough for ${length} bytes`);
    parts.reduce((at, part) => (this.#view(Uint8Array, pointer, length).set(part, at), at + part.length), 0);
    return [pointer, length];
  }

  #openWebGl() {
    const isGame = !this.isPlayer;
    // The player smooths its own edges, and has its own depth buffer.
    const settings = { alpha: false, antialias: isGame, depth: isGame, stencil: isGame };
    this.#gl = isGame || !this.#element.hasAttribute("cpu") ? this.canvas.getContext("webgl2", settings) : null;
    if (isGame && !this.#gl) throw new Error("this program needs WebGL 2");
    this.canvas.addEventListener("webglcontextlost", () => {
      if (!isGame) return this.wake();
      this.#guarded(() => {
        throw new Error("the browser has taken WebGL away");
      });
    });
  }

  /** A canvas keeps its first kind of context, so one that had WebGL is replaced. */
  #flatContext() {
    if (this.#gl) {
      const old = this.canvas;
      old.replaceWith((this.canvas = old.cloneNode()));
      this.#gl = null;
      this.wake();
    }
    return (this.#flat ??= this.canvas.getContext("2d", { alpha: false }));
  }

  /** A context for passing use, of this size. */
  #scratchContext(width, height) {
    this.#scratch ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const { canvas } = this.#scratch;
    if (canvas.width < width) canvas.width = width;
    if (canvas.height < height) canvas.height = height;
    return this.#scratch;
  }

  #miniquadImports() {
    const imports = {
      ...glImports(() => this.#gl, () => this.#exports),
      init_webgl: () => this.#openWebGl(),
      setup_canvas_size: (isHighDpi) => {
        this.#isHighDpi = isHighDpi;
        this.#fit();
      },
      canvas_width: () => this.canvas.width,
      canvas_height: () => this.canvas.height,
      dpi_scale: () => this.#scale,
      now: () => Date.now() / 1000,
      run_animation_loop: (isBlocking) => {
        [this.#isRunning, this.#isBlocking] = [true, isBlocking];
        this.wake();
      },
      sapp_schedule_update: () => this.wake(),
      sapp_set_cursor: (name, length) => (this.canvas.parentNode.style.cursor = this.#text(name, length)),
      sapp_set_cursor_grab: (isOn) => (isOn ? this.canvas.requestPointerLock() : document.exitPointerLock()),
      sapp_set_fullscreen: (isOn) => this.#messages.push(["fullscreen", "", isOn]),
      sapp_is_fullscreen: () => this.#element.matches(":fullscreen"),
      // The page decides the size.
      sapp_set_window_size() {},
      sapp_set_clipboard: (text, length) => navigator.clipboard?.writeText(this.#text(text, length)),
      sapp_is_elapsed_timer_supported: () => false,
      fs_load_file: (path, length) => this.#load(this.#text(path, length)),
      fs_get_buffer_size: (number) => this.#fetched.get(number)?.length ?? -1,
      fs_take_buffer: (number, out, length) => {
        this.#view(Uint8Array, out, length).set(this.#fetched.get(number));
        this.#fetched.delete(number);
      },
    };
    for (const level of ["debug", "log", "info", "warn", "error"]) {
      imports[`console_${level}`] = (text) => console[level]((this.#logged = this.#text(text)));
    }
    return imports;
  }

  /** A game's own file: one that was packed, or else one from beside the page. */
  #load(path) {
    const number = ++this.#fetches;
    const name = new TextEncoder().encode(`${path.replace(/^\.\//, "")}\0`);
    const entries = this.#packed().map((entry) => new Uint8Array(entry));
    const packed = entries.find((entry) => name.every((byte, at) => entry[at] === byte))?.subarray(name.length);
    const fetched = async () => {
      const response = await fetch(path);
      return response.ok ? new Uint8Array(await response.arrayBuffer()) : undefined;
    };
    Promise.resolve(packed ?? fetched().catch(() => {})).then((bytes) => {
      if (bytes) this.#fetched.set(number, bytes);
      this.call("file_loaded", number);
    });
    return number;
  }

  /** The functions that `player/page` declares. */
  #playerImports() {
    const image = (pixels, width, height) => new ImageData(this.#view(Uint8ClampedArray, pixels, width * height * 4), width);
    const pen = (size, isBold, width = 1, height = 1) =>
      Object.assign(this.#scratchContext(width, height), { font: `${isBold ? 600 : 400} ${size}px system-ui, sans-serif` });
    return {
      clock: () => ((this.#hiddenSince ?? performance.now()) - this.#hiddenFor) / 1000,
      scale: () => this.#scale,
      has_webgl: () => Boolean(this.#gl) && !this.#gl.isContextLost(),
      clear: (rgb) => {
        const context = this.#flatContext();
        context.fillStyle = `#${rgb.toString(16).padStart(6, "0")}`;
        context.fillRect(0, 0, this.canvas.width, this.canvas.height);
      },
      paint: (pixels, x, y, width, height) => {
        const scratch = this.#scratchContext(width, height);
        scratch.putImageData(image(pixels, width, height), 0, 0);
        this.#flat.drawImage(scratch.canvas, 0, 0, width, height, x, y, width, height);
      },
      save: (name, length, pixels, width, height) => {
        const copy = new ImageData(image(pixels, width, height).data.slice(), width);
        if (length) download(this.#text(name, length), copy);
        else this.#snapshot = copy;
      },
      measure: (text, length, size, isBold) => pen(size, isBold).measureText(this.#text(text, length)).width,
      letter: (text, length, size, isBold, area, out) => {
        const [x, y, width, height] = this.#view(Uint32Array, area, 4);
        const context = pen(size, isBold, width, height);
        context.clearRect(0, 0, width, height);
        context.fillStyle = "white";
        context.fillText(this.#text(text, length), x, y);
        image(out, width, height).data.set(context.getImageData(0, 0, width, height).data);
      },
      sound_buffered: () => this.#speaker.buffered(),
      sound_latency: () => this.#speaker.latency(),
      sound_is_locked: () => Speaker.isLocked && !navigator.userActivation?.hasBeenActive,
      sound_write: (samples, count) => this.#speaker.write(this.#view(Float32Array, samples, 2 * count)),
      state: (values) => this.#view(Float64Array, values, STATE.length).forEach((value, at) => (this.state[STATE[at]] = value)),
      message: (kind, kindLength, text, length, value) =>
        this.#messages.push([this.#text(kind, kindLength), this.#text(text, length), value]),
    };
  }
}

function download(name, image) {
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  canvas.toBlob((blob) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}
