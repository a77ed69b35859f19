// Rectangles, text and axes on a canvas. Colours go by their names in theme.css.

import {colourOf} from './colours.js';

export function fillRect(ctx, colour, x, y, width, height) {
    ctx.fillStyle = colourOf(colour);
    ctx.fillRect(x, y, width, height);
}

export function drawText(ctx, text, x, y, align = 'left', colour = 'dim') {
    Object.assign(ctx, {fillStyle: colourOf(colour), textAlign: align});
    ctx.fillText(text, x, y);
}

export function fitText(ctx, text, room) {
    const width = ctx.measureText(text).width;
    return width <= room ? text : `${[...text].slice(0, Math.max(0, (text.length * room) / width - 2)).join('')}…`;
}

export function drawXAxis(ctx, box, scale, format, title) {
    fillRect(ctx, 'rule', box.left, box.bottom, box.width, 1);
    let free = 0;
    for (const {value, step} of scale.ticks(85)) {
        const [x, text] = [Math.round(scale(value)), format(value, step)];
        const half = ctx.measureText(text).width / 2;
        fillRect(ctx, 'rule', x, box.bottom, 1, 5);
        if (x - half < free || x + half > ctx.canvas.clientWidth) continue;
        drawText(ctx, text, x, box.bottom + 14, 'center');
        free = x + half + 8;
    }
    if (title) drawText(ctx, title, box.left + box.width / 2, box.bottom + 31, 'center');
}

export function drawYAxis(ctx, box, scale, format, title) {
    for (const {value, step} of scale.ticks(38)) {
        const y = Math.round(scale(value));
        fillRect(ctx, 'grid', box.left, y, box.width, 1);
        drawText(ctx, format(value, step), box.left - 7, y, 'right');
    }
    drawText(ctx, title, box.left - 7, box.top - 14, 'right');
}

// Stripes over what the page had no room for, so that it is not taken for idle time.
export function hatch(ctx, x, y, width, height) {
    const tile = new OffscreenCanvas(6, 6).getContext('2d');
    for (let i = 0; i < 6; i++) fillRect(tile, 'faint', i, 5 - i, 1, 1);
    ctx.fillStyle = ctx.createPattern(tile.canvas, 'repeat');
    ctx.fillRect(x, y, width, height);
}
