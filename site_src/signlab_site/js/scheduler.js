// Decides what the engine does next: one request at a time, and the latest on each channel.

/**
 * @typedef {object} Task
 * @property {number} priority lowest first
 * @property {() => Promise<boolean | Pause>} step one round trip; true if it needs another
 * @property {() => void} drop called when the task is superseded or cancelled
 * @property {boolean} [finishes] a newer task does not interrupt it once it has begun
 * @property {boolean} [paused]
 */
/** @typedef {{after: Promise<void>, otherwise: (error: Error) => void}} Pause */

export class Scheduler {
  /** @type {Map<unknown, Task>} */
  #queued = new Map();
  /** @type {{channel: unknown, task: Task, dropped: boolean} | null} */
  #running = null;
  #draining = false;
  #open = false;

  /**
   * @param {unknown} channel
   * @param {Task} task
   */
  add(channel, task) {
    this.#queued.get(channel)?.drop();
    this.#queued.set(channel, task);
    // An answer that is on its way is still shown, or a moving slider would never see one.
    if (!this.#running?.task.finishes) this.#dropRunning(channel);
    this.#drain();
  }

  /**
   * Does `work` when nothing more urgent waits.
   * @param {number} priority
   * @param {() => Promise<unknown>} work
   */
  turn(priority, work) {
    return new Promise((resolve, reject) => {
      const step = () =>
        work()
          .then(resolve, reject)
          .then(() => false);
      this.add(Symbol(), { priority, step, drop() {} });
    });
  }

  /** @param {unknown} channel */
  cancel(channel) {
    this.#queued.get(channel)?.drop();
    this.#queued.delete(channel);
    this.#dropRunning(channel);
  }

  /** @param {boolean} open while closed, tasks wait */
  setOpen(open) {
    this.#open = open;
    this.#drain();
  }

  /** @param {unknown} channel */
  #dropRunning(channel) {
    const running = this.#running;
    if (!running || running.channel !== channel || running.dropped) return;
    running.dropped = true;
    running.task.drop();
  }

  #next() {
    const ready = [...this.#queued].filter(([, task]) => this.#open && !task.paused);
    return ready.sort(([, a], [, b]) => a.priority - b.priority).at(0);
  }

  async #drain() {
    if (this.#draining) return;
    this.#draining = true;
    await null; // so that all the views that react to one change are in the queue
    for (let next = this.#next(); next; next = this.#next()) {
      const [channel, task] = next;
      const running = { channel, task, dropped: false };
      this.#queued.delete(channel);
      this.#running = running;
      const again = await task.step();
      this.#running = null;
      if (typeof again === "object") this.#pause(channel, task, again);
      if (!again || running.dropped) continue;
      if (this.#queued.has(channel)) task.drop();
      else this.#queued.set(channel, task);
    }
    this.#draining = false;
  }

  /**
   * @param {unknown} channel
   * @param {Task} task
   * @param {Pause} pause
   */
  async #pause(channel, task, { after, otherwise }) {
    task.paused = true;
    try {
      await after;
      task.paused = false;
      this.#drain();
    } catch (error) {
      if (this.#queued.get(channel) === task) this.#queued.delete(channel);
      otherwise(/** @type {Error} */ (error));
    }
  }
}
