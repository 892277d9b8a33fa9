// The tween workload in GSAP. Prints nanoseconds of processor time for each tween on each frame.
import { gsap } from "gsap";

const [count, life] = process.argv.slice(2).map(Number);
const timeline = gsap.timeline({ paused: true });
const nodes = Array.from({ length: count }, () => ({ x: 0 }));
for (let leg = 0; leg < 3; leg++) {
  for (let phase = 0; phase < life; phase++) {
    for (let index = phase; index < count; index += life) {
      const vars = { x: leg + 1, duration: life / 30, ease: "power2.inOut", lazy: false };
      timeline.to(nodes[index], vars, (phase + leg * life) / 30);
    }
  }
}
const play = (from) => {
  for (let frame = from + 1; frame <= from + life; frame++) timeline.time(frame / 30);
};
play(0);
const before = process.cpuUsage();
play(life);
const { user, system } = process.cpuUsage(before);
if (Math.abs(nodes[life / 2].x - 1.5) > 1e-3) throw new Error("the tweens did not run");
console.log(((user + system) * 1000) / count / life);
process.exit(0);
