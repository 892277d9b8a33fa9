/** Plays one program's samples, end to end. Until the browser allows sound, it only keeps time. */
class Speaker {
  static RATE = 48000;
  static isLocked = true;
  static #context;
  static #isWanted = false;
  static #rest;

  static {
    for (const type of ["pointerup", "keydown"]) addEventListener(type, () => Speaker.#unlock(), true);
  }

  static #unlock() {
    if (!Speaker.#isWanted || !Speaker.isLocked || !globalThis.AudioContext) return;
    Speaker.#context ??= new AudioContext({ sampleRate: Speaker.RATE });
    Speaker.#context.resume().then(() => {
      Speaker.isLocked = false;
      Speaker.#restLater();
    });
  }

  /** A running context keeps the sound device awake. */
  static #restLater() {
    clearTimeout(Speaker.#rest);
    Speaker.#rest = setTimeout(() => Speaker.#context.suspend(), 2000);
  }

  /** The sample after the last one written, on the context's clock once it `isHeard`. */
  #end = 0;
  #isHeard = false;

  #now() {
    return Math.round((this.#isHeard ? Speaker.#context.currentTime : performance.now() / 1000) * Speaker.RATE);
  }

  /** In seconds. */
  buffered() {
    Speaker.#isWanted = true;
    if (!Speaker.#context && navigator.userActivation?.hasBeenActive) Speaker.#unlock();
    const samples = Math.max(0, this.#end - this.#now());
    if (!this.#isHeard && !Speaker.isLocked) {
      this.#isHeard = true;
      this.#end = this.#now() + samples;
    }
    return samples / Speaker.RATE;
  }

  latency() {
    return (this.#isHeard && Speaker.#context.outputLatency) || 0;
  }

  /** Takes left and right samples in turn. */
  write(samples) {
    const length = samples.length / 2;
    // After a gap, it starts a little ahead, so that the browser has time to take it.
    const start = this.#end > this.#now() ? this.#end : this.#now() + Speaker.RATE / 50;
    this.#end = start + length;
    if (!this.#isHeard) return;
    const context = Speaker.#context;
    const buffer = context.createBuffer(2, length, Speaker.RATE);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let at = 0; at < length; at++) channel[at] = samples[2 * at + side];
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(start / Speaker.RATE);
    if (context.state !== "running") context.resume();
    Speaker.#restLater();
  }
}
