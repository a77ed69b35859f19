// Paints the timeline's two pictures: the SMs, and one SM's warps. `view` is described in timeline.js.

import {colourOf, inkOn, RAMPS, rampRgb, rgbOf} from './colours.js';
import {drawText, drawXAxis, fillRect, fitText, hatch} from './draw.js';
import {decimal, time, timestamp} from './format.js';
import {data, sectionsById, smName} from './model.js';
import {clamp} from './numbers.js';
import {scaleOf} from './scale.js';
import {isMark, isPause, roleName} from './timeline_data.js';
import {rowName} from './timeline_rows.js';

// Anti-aliases a row of pixels: each sums the weights of the intervals over it, by coverage. Spans far thinner than a
// pixel then blend in proportion. It is a difference array, so an interval costs the same at any width.
class Strip {
    constructor(pixels) {
        this.steps = new Float64Array(pixels + 2);
        this.pixels = pixels;
    }

    add(from, to, weight) {
        this.step(clamp(from, 0, this.pixels), weight);
        this.step(clamp(to, 0, this.pixels), -weight);
    }

    step(at, weight) {
        const pixel = Math.floor(at);
        this.steps[pixel] += weight * (pixel + 1 - at);
        this.steps[pixel + 1] += weight * (at - pixel);
    }

    sums() {
        let level = 0;
        return this.steps.subarray(0, this.pixels).map(step => (level += step));
    }
}

// From time to device pixels, which is what a Strip counts.
function stripScale(view, box) {
    const pixels = Math.round(box.width * devicePixelRatio);
    const [origin, slope] = [view.scene.start + view.from, pixels / (view.to - view.from)];
    return Object.assign(at => (at - origin) * slope, {pixels});
}

function timeScale(view, box) {
    return scaleOf('linear', view.scene.start + view.from, view.scene.start + view.to, box.left, box.right);
}

function paintImage(ctx, image, x, y, width, height) {
    const holder = new OffscreenCanvas(image.width, image.height).getContext('2d');
    holder.putImageData(image, 0, 0);
    ctx.imageSmoothingEnabled = false;
    ctx.drawImage(holder.canvas, x, y, width, height);
}

function hatchFrom(ctx, box, x, start, top, height) {
    const left = Math.max(box.left, x(start));
    if (left < box.right) hatch(ctx, left, top, box.right - left, height);
}

const residentAt = (smTrack, at) => smTrack.warps.filter(warp => warp.start <= at && at < warp.end).length;

function paintResidents(ctx, box, view) {
    const pixelAt = stripScale(view, box);
    const image = new ImageData(pixelAt.pixels, view.smTracks.length);
    const shades = Array.from({length: 65}, (_, shade) => [...rampRgb(RAMPS.presence, shade / 64), 255]);
    view.smTracks.forEach((smTrack, row) => {
        const strip = new Strip(pixelAt.pixels);
        for (const warp of smTrack.warps) strip.add(pixelAt(warp.start), pixelAt(warp.end), 64 / view.peakResident);
        strip
            .sums()
            .forEach((shade, pixel) =>
                image.data.set(shades[clamp(Math.round(shade), 0, 64)], 4 * (row * pixelAt.pixels + pixel)),
            );
    });
    paintImage(ctx, image, box.left, box.top, box.width, box.height);
}

export function drawSms(ctx, box, view, choose) {
    const x = timeScale(view, box);
    const height = box.height / view.smTracks.length;
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(16 / height)));
    const chosenY = box.top + (view.smTracks.indexOf(view.smTrack) + 0.5) * height;
    paintResidents(ctx, box, view);
    view.smTracks.forEach((smTrack, row) => {
        const top = box.top + row * height;
        hatchFrom(ctx, box, x, smTrack.warpsCutFrom, top, height);
        if (data.timeline.spans.cut && smTrack.spansCutFrom > view.scene.start)
            fillRect(ctx, 'ink', box.left - 5, top, 3, height);
        if (row % stride === 0 && Math.abs(top + height / 2 - chosenY) > 11)
            drawText(ctx, smName(smTrack), box.left - 12, top + height / 2, 'right');
    });
    drawText(ctx, `${smName(view.smTrack)} ▸`, box.left - 8, chosenY, 'right', 'ink');
    ctx.strokeStyle = colourOf('ink');
    ctx.strokeRect(box.left - 0.5, chosenY - height / 2 - 0.5, box.width + 1, height + 1);
    return (atX, atY) => {
        const [smTrack, at] = [view.smTracks[Math.floor((atY - box.top) / height)], x.valueAt(atX)];
        return {
            title: smName(smTrack),
            click: () => choose(smTrack),
            rows: [
                ['at', timestamp(Math.round(at - view.scene.start))],
                ['resident warps', at < smTrack.warpsCutFrom ? residentAt(smTrack, at) : 'left out'],
                ['its spans', at >= smTrack.spansCutFrom && 'left out'],
            ],
        };
    };
}

const spanColour = span => (isPause(span) ? 'dim' : (sectionsById.get(span.section)?.colour ?? 'faint'));
const spanName = span =>
    isPause(span) ? 'warpclock’s own work' : (sectionsById.get(span.section)?.name ?? '(a section left out)');

function paintSubtracks(ctx, box, view, row, spans, top) {
    const pixelAt = stripScale(view, box);
    const subtracks = Array.from({length: row.subtracks}, () => [0, 1, 2, 3].map(() => new Strip(pixelAt.pixels)));
    for (const span of spans) {
        const [from, to, rgb] = [pixelAt(span.start), pixelAt(span.end), rgbOf(spanColour(span))];
        subtracks[span.subtrack].forEach((strip, channel) => strip.add(from, to, rgb[channel] ?? 1));
    }
    const image = new ImageData(pixelAt.pixels, row.subtracks);
    subtracks.forEach((strips, subtrack) => {
        const [red, green, blue, cover] = strips.map(strip => strip.sums());
        for (let pixel = 0, at = 4 * subtrack * pixelAt.pixels; pixel < pixelAt.pixels; pixel++, at += 4) {
            image.data[at] = red[pixel] / cover[pixel];
            image.data[at + 1] = green[pixel] / cover[pixel];
            image.data[at + 2] = blue[pixel] / cover[pixel];
            image.data[at + 3] = 255 * cover[pixel];
        }
    });
    paintImage(ctx, image, box.left, top, box.width, row.subtracks * view.subtrackHeight);
}

// Marks, pauses, and the names and edges of spans that are wide enough.
function paintDetails(ctx, box, view, spans, top) {
    const x = timeScale(view, box);
    let lastMark = null;
    for (const span of spans) {
        const [left, right] = [Math.max(box.left, x(span.start)), Math.min(box.right, x(span.end))];
        const y = top + span.subtrack * view.subtrackHeight;
        if (isMark(span) && Math.round(left) !== lastMark) {
            lastMark = Math.round(left);
            fillRect(ctx, 'ink', lastMark - 2, y, 4, view.subtrackHeight);
            fillRect(ctx, spanColour(span), lastMark - 1, y + 1, 2, view.subtrackHeight - 2);
        }
        if (isPause(span)) fillRect(ctx, spanColour(span), left, y, right - left, view.subtrackHeight);
        if (right - left > 8 && right < box.right) fillRect(ctx, 'card', right - 0.5, y, 0.5, view.subtrackHeight);
        if (right - left > 34 && view.subtrackHeight >= 12) {
            Object.assign(ctx, {fillStyle: inkOn(spanColour(span)), textAlign: 'left'});
            ctx.fillText(fitText(ctx, spanName(span), right - left - 7), left + 4, y + view.subtrackHeight / 2 + 0.5);
        }
        if (span === view.span) ctx.strokeRect(left - 1, y - 1, right - left + 2, view.subtrackHeight + 2);
    }
}

function paintRow(ctx, box, view, row, top) {
    const x = timeScale(view, box);
    const [from, to] = [x.valueAt(box.left), x.valueAt(box.right)];
    const isSeen = ({start, end}) => end >= from && start <= to;
    const seen = row.warps.filter(isSeen);
    for (const {lifetime} of seen.filter(warp => warp.lifetime)) {
        const [left, right] = [lifetime.start, lifetime.end].map(at => clamp(x(at), box.left, box.right));
        fillRect(ctx, 'lifetime', left, top, right - left, row.subtracks * view.subtrackHeight);
    }
    const spans = seen.flatMap(warp => warp.spans.filter(isSeen));
    paintSubtracks(
        ctx,
        box,
        view,
        row,
        spans.filter(span => !isPause(span)),
        top,
    );
    paintDetails(ctx, box, view, spans, top);
}

function spanTip(view, span) {
    const {launch, block, warp, slot, lifetime} = span.warp;
    const lengths = [
        span.cycles !== null && `${decimal(span.cycles)} cycles`,
        span.ps !== null && time(span.ps / 1000),
    ];
    const isLifetime = span === lifetime;
    return {
        span,
        colour: isLifetime ? 'lifetime' : spanColour(span),
        title: isLifetime ? `warp lifetime${span.value ? ', of which a part is known' : ''}` : spanName(span),
        rows: [
            ['lasts', !isMark(span) && lengths.filter(Boolean).join(' · ')],
            ['starts at', timestamp(span.start - view.scene.start)],
            ['value', !isLifetime && span.value],
            ['role', roleName(span.role)],
            ['launch', launch.number],
            ['block', block],
            ['warp', warp],
            ['slot', slot],
        ],
    };
}

// The span under the pointer or within `reach` of it, the last drawn first; else the warp's lifetime.
function spanAt(row, subtrack, at, reach) {
    let [best, nearest] = [null, reach];
    for (const span of row.warps.flatMap(warp => warp.spans)) {
        const distance = Math.max(span.start - at, at - span.end, 0) - (isMark(span) ? reach : 0);
        if (span.subtrack === subtrack && distance <= nearest) [best, nearest] = [span, distance];
    }
    return best ?? row.warps.find(warp => warp.start <= at && at <= warp.end)?.lifetime;
}

export function drawWarps(ctx, box, view) {
    const x = timeScale(view, box);
    const topOf = row => box.top + row.top - view.scroll;
    const seen = view.rows.filter(row => topOf(row) + row.height > box.top && topOf(row) < box.bottom);
    drawXAxis(ctx, box, scaleOf('linear', view.from, view.to, box.left, box.right), timestamp);
    ctx.clip(new Path2D(`M0 0H${ctx.canvas.clientWidth}V${box.bottom}H0z`));
    ctx.strokeStyle = colourOf('ink');
    let free = -Infinity;
    for (const row of seen) {
        paintRow(ctx, box, view, row, topOf(row));
        const y = Math.max(6, topOf(row) + row.height / 2);
        if (y < free || y > box.bottom - 5) continue;
        drawText(ctx, fitText(ctx, rowName(row), box.left - 12), box.left - 12, y, 'right');
        free = y + 12;
    }
    hatchFrom(ctx, box, x, view.smTrack.spansCutFrom, box.top, box.height);
    if (view.rowsHeight > box.height) {
        const scale = box.height / view.rowsHeight;
        fillRect(ctx, 'faint', box.right + 5, box.top + view.scroll * scale, 4, Math.max(8, box.height * scale));
    }
    return (atX, atY) => {
        const row = seen.findLast(candidate => topOf(candidate) <= atY);
        const at = x.valueAt(atX);
        const span =
            row && spanAt(row, Math.floor((atY - topOf(row)) / view.subtrackHeight), at, x.valueAt(atX + 2) - at);
        return span && spanTip(view, span);
    };
}
