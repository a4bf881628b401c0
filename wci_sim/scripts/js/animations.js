// Web Animations. Nothing is painted, so one that plays is over by the next task, unless it is endless.

import { elapsed } from "./clock.js";
import { nothing } from "./engine.js";
import { newEvent } from "./events.js";
import { DOMException } from "./exceptions.js";
import { extend } from "./globals.js";
import { classOf } from "./interfaces.js";
import { addHandlers, fire } from "./listeners.js";
import { cancelTask, queueTask, schedule } from "./timers.js";

export class AnimationEffect {
  #timing = { delay: 0, duration: 0, easing: "linear", fill: "auto", iterations: 1 };
  getTiming() {
    return { ...this.#timing };
  }
  getComputedTiming() {
    return { ...this.#timing, endTime: this.#timing.delay + this.#timing.duration * this.#timing.iterations };
  }
  updateTiming(timing) {
    Object.assign(this.#timing, typeof timing === "number" ? { duration: timing } : timing);
  }
}

export class KeyframeEffect extends AnimationEffect {
  #keyframes;
  constructor(target, keyframes, timing) {
    super();
    this.target = target;
    this.#keyframes = keyframes;
    this.updateTiming(timing);
  }
  getKeyframes() {
    return Array.isArray(this.#keyframes) ? [...this.#keyframes] : [];
  }
  setKeyframes(keyframes) {
    this.#keyframes = keyframes;
  }
}

export class Animation extends classOf("EventTarget") {
  #state = "idle";
  #ending = Promise.withResolvers();
  #task;
  #startTime = null;
  constructor(effect = null) {
    super();
    Object.assign(this, { id: "", currentTime: null, playbackRate: 1, pending: false });
    this.effect = effect;
  }
  get playState() {
    return this.#state;
  }
  get startTime() {
    return this.#startTime;
  }
  /** Whoever starts one in this way goes by the clock, and would start it again if it ended early. */
  set startTime(time) {
    this.#startTime = time;
    if (time === null || !["idle", "paused"].includes(this.#state)) return;
    this.#run(Math.ceil(time + (this.effect?.getComputedTiming().endTime ?? 0) - elapsed()));
  }
  get ready() {
    return Promise.resolve(this);
  }
  get finished() {
    return this.#ending.promise;
  }
  play() {
    this.#run(0);
  }
  reverse() {
    this.playbackRate = -this.playbackRate;
    this.play();
  }
  pause() {
    this.#become("paused");
  }
  finish() {
    if (this.#state === "finished") return;
    this.#become("finished");
    this.currentTime = this.effect?.getComputedTiming().endTime ?? 0;
    this.#ending.resolve(this);
    queueTask(() => fire(this, newEvent("Event", "finish")));
  }
  cancel() {
    if (this.#state === "idle") return;
    this.#ending.promise.catch(nothing);
    this.#ending.reject(new DOMException("the animation was cancelled", "AbortError"));
    this.#become("idle");
    this.#ending = Promise.withResolvers();
    queueTask(() => fire(this, newEvent("Event", "cancel")));
  }
  #run(delay) {
    this.#become("running");
    if (this.effect?.getTiming().iterations !== Infinity)
      this.#task = schedule(() => this.finish(), Math.max(0, delay));
  }
  #become(state) {
    cancelTask(this.#task);
    if (this.#state === "finished") this.#ending = Promise.withResolvers();
    this.#state = state;
  }
}
extend(Animation.prototype, { commitStyles() {}, persist() {}, updatePlaybackRate() {} });
addHandlers(Animation.prototype, ["cancel", "finish", "remove"]);

export function animate(target, keyframes, timing) {
  const animation = new Animation(new KeyframeEffect(target, keyframes, timing));
  animation.play();
  return animation;
}
