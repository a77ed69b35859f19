// A canvas that follows its size and the theme, and the tooltip that all charts share.

import {chip, forgetColours} from './colours.js';
import {el, fill} from './dom.js';

export const tooltip = el('div.tooltip', {role: 'tooltip', hidden: ''});

// `tip` is {title, colour, rows: [[label, text]]}; a row with no text is left out.
export function showTip(event, tip) {
    tooltip.hidden = !tip;
    if (!tip) return;
    const rows = tip.rows.filter(([, text]) => text !== null && text !== false);
    fill(
        tooltip,
        el('strong', tip.colour && chip(tip.colour), tip.title),
        el(
            'dl',
            rows.map(([label, text]) => [el('dt', label), el('dd', `${text}`)]),
        ),
    );
    const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 14 : at - 14 - size);
    tooltip.style.left = `${beside(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth)}px`;
    tooltip.style.top = `${beside(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
}

// `draw(ctx, box)` paints the whole canvas. `box` is the plot inside `margins`, and all lengths are in CSS pixels.
// It may return a function from x and y to the tip for that point, which may also have a `click`.
export class Chart {
    constructor(name, margins, draw) {
        Object.assign(this, {margins, draw});
        this.canvas = el(`canvas.${name}`, {
            role: 'img',
            onpointermove: event => this.point(event),
            onpointerleave: event => showTip(event, null),
            onclick: event => this.tipAt(event)?.click?.(),
            onrestyle: () => this.paint(),
        });
        new ResizeObserver(() => this.paint()).observe(this.canvas);
    }

    // `label` stands for the picture where it cannot be seen.
    show(label, plotHeight) {
        this.canvas.setAttribute('aria-label', label);
        this.canvas.style.height = `${plotHeight + this.margins.top + this.margins.bottom}px`;
        this.paint();
    }

    paint() {
        const {canvas, margins} = this;
        const {clientWidth: width, clientHeight: height} = canvas;
        if (width <= margins.left + margins.right) return;
        canvas.width = Math.round(width * devicePixelRatio);
        canvas.height = Math.round(height * devicePixelRatio);
        const ctx = canvas.getContext('2d');
        ctx.scale(devicePixelRatio, devicePixelRatio);
        Object.assign(ctx, {font: `11px ${getComputedStyle(canvas).fontFamily}`, textBaseline: 'middle'});
        const box = {
            left: margins.left,
            top: margins.top,
            right: width - margins.right,
            bottom: height - margins.bottom,
        };
        this.box = {...box, width: box.right - box.left, height: box.bottom - box.top};
        this.find = this.draw(ctx, this.box);
    }

    tipAt({offsetX: x, offsetY: y}) {
        const {box} = this;
        return box && x >= box.left && x < box.right && y >= box.top && y < box.bottom ? this.find?.(x, y) : null;
    }

    point(event) {
        const tip = event.buttons ? null : this.tipAt(event);
        this.canvas.classList.toggle('clickable', Boolean(tip?.click));
        showTip(event, tip);
    }
}

export function restyleCharts() {
    forgetColours();
    document.querySelectorAll('canvas').forEach(canvas => canvas.onrestyle());
}
