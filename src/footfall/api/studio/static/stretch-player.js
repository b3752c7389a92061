// Play a stretch fast and once, with nothing on it but the door: the video, or for a track file everyone's movement.
// It comes in pieces, so that it can begin before the server has made it all. The clock waits for a piece that is late.
import { html } from "./dom.js";
import { tell } from "./messages.js";
import { drawPeople } from "./player.js";
import { ask, askForFile } from "./server.js";
import { Stage } from "./stage.js";
import { opening, sourceNamed } from "./state.js";

const PIECE_S = 20;

async function fetchPiece(source, span) {
  if (!sourceNamed(source).filmed) return { span, people: await ask("bare-paths", { source, span }) };
  return { span, clip: await askForFile("bare-clip", { source, span }) };
}

export class StretchPlayer {
  time = 0;
  speed = 1;
  playing = false;
  #zones = [];
  #stretch = null;
  #pieces = [];
  #shown = null;
  #lastTick = 0;
  #video = Object.assign(html("video", { playsinline: "", preload: "auto" }), { muted: true });

  // `onTick` is called for each frame that is drawn.
  constructor(element, onTick) {
    this.stage = new Stage(element, () => this.stage.drawZones(this.#zones));
    this.#video.addEventListener("error", () => tell("This browser cannot play H.264 video. Use another.", { error: true }));
    const tick = (now) => {
      requestAnimationFrame(tick);
      if (this.#stretch) this.#advance(Math.min((now - this.#lastTick) / 1000, 0.25));
      if (this.#stretch) onTick();
      this.#lastTick = now;
    };
    requestAnimationFrame(tick);
  }

  get ended() {
    return Boolean(this.#stretch) && this.time >= this.#stretch.end;
  }

  get waiting() {
    return !this.ended && !this.#shown;
  }

  showScene(source, zones) {
    [this.#zones, this.#stretch, this.#pieces, this.#shown, this.playing] = [zones, null, [], null, false];
    this.#video.pause();
    this.stage.showPicture(source);
    this.stage.drawZones(zones);
    this.stage.wipe();
  }

  async load(stretch, zones, time) {
    this.showScene(stretch.source, zones);
    [this.#stretch, this.time] = [stretch, time];
    const [pieces, count] = [this.#pieces, Math.ceil((stretch.end - time) / PIECE_S)];
    const edge = (place) => (place === count ? stretch.end : time + ((stretch.end - time) * place) / count);
    for (let place = 0; place < count && pieces === this.#pieces; place++) {
      pieces.push(await fetchPiece(stretch.source, [edge(place), edge(place + 1)]));
    }
  }

  toggle(playing = !this.playing) {
    this.playing = playing;
    if (!playing) this.#video.pause();
  }

  #advance(seconds) {
    if (!this.#shown && !this.#takePiece()) return;
    const { span, clip, people } = this.#shown;
    if (clip) this.time = this.#video.ended ? span[1] : Math.min(span[0] + this.#followVideo(), span[1]);
    else {
      this.time = Math.min(this.time + (this.playing ? seconds * this.speed : 0), span[1]);
      this.stage.wipe();
      drawPeople(this.stage, people, this.time);
    }
    if (this.time >= span[1]) this.#shown = null;
  }

  #takePiece() {
    this.#shown = this.#pieces.shift();
    if (this.#shown?.clip) {
      URL.revokeObjectURL(this.#video.src);
      this.#video.src = URL.createObjectURL(this.#shown.clip);
    }
    return this.#shown;
  }

  // The video is drawn on the stage's canvas, whose last frame stays while the next piece loads.
  #followVideo() {
    const video = this.#video;
    if (video.playbackRate !== this.speed) video.playbackRate = this.speed;
    if (this.playing && video.paused) video.play().catch(() => {}); // refused when the piece changes meanwhile
    if (video.readyState >= video.HAVE_CURRENT_DATA) {
      const size = opening.scene.size.map((side) => side * this.stage.scale);
      this.stage.wipe();
      this.stage.pen.drawImage(video, ...this.stage.toPage([0, 0]), ...size);
    }
    return video.currentTime;
  }
}
