// What every chart shares: a canvas that follows its size and the theme, scales, axes and the tooltip.

const tooltip = el('div.tooltip', {role: 'tooltip', hidden: ''});

// `tip` is {title, colour, rows: [[label, text]]}; a row with no text is left out.
function showTip(event, tip) {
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

// `draw(pen, box)` paints the whole canvas. `box` is the plot inside `margins`, and all lengths are in CSS pixels.
// It may return a function from x and y to the tip for that point, which may also have a `click`.
class Chart {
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
        const pen = canvas.getContext('2d');
        pen.scale(devicePixelRatio, devicePixelRatio);
        Object.assign(pen, {font: `11px ${getComputedStyle(canvas).fontFamily}`, textBaseline: 'middle'});
        const box = {
            left: margins.left,
            top: margins.top,
            right: width - margins.right,
            bottom: height - margins.bottom,
        };
        this.box = {...box, width: box.right - box.left, height: box.bottom - box.top};
        this.find = this.draw(pen, this.box);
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

function restyleCharts() {
    knownColours.clear();
    document.querySelectorAll('canvas').forEach(canvas => canvas.onrestyle());
}

// Whole multiples of 1, 2 or 5, each with its step.
function linearTicks(low, high, wanted) {
    const rough = Math.max(1, (high - low) / wanted);
    const step = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(rough))).find(size => size >= rough);
    const first = Math.ceil(low / step);
    return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => ({value: (first + i) * step, step}));
}

function logTicks(low, high, wanted, knee) {
    if (high < 5 * Math.max(low, knee)) return linearTicks(low, high, wanted);
    const decades = Math.log10(high / Math.max(low, knee));
    const digits = decades * 6 <= wanted ? [1, 1.5, 2, 3, 5, 7] : decades * 3 <= wanted + 2 ? [1, 2, 5] : [1];
    const ticks = [];
    for (let decade = knee; decade <= high; decade *= 10 ** Math.ceil(decades / wanted))
        ticks.push(...digits.map(digit => ({value: digit * decade, step: digit % 1 ? decade / 10 : decade})));
    return ticks.filter(({value}) => value >= low && value <= high && Number.isInteger(value));
}

// Maps low..high to the pixels from..to. A log scale is of the value plus `knee`, so that 0 has a place.
function scaleOf(kind, low, high, from, to, knee = 1) {
    const bend = value => (kind === 'log' ? Math.log(value + knee) : value);
    const unbend = bent => (kind === 'log' ? Math.exp(bent) - knee : bent);
    const slope = (to - from) / (bend(high) - bend(low) || 1);
    const scale = value => from + (bend(value) - bend(low)) * slope;
    scale.valueAt = pixel => unbend(bend(low) + (pixel - from) / slope);
    scale.ticks = gap =>
        (kind === 'log' ? logTicks : linearTicks)(low, high, Math.max(2, Math.abs(to - from) / gap), knee);
    return scale;
}

// Where a whole number has a band that reaches to the next, its tick and its mark stand in the band's middle.
function centred(scale, end) {
    return Object.assign(value => scale(value + 0.5), {
        ticks: gap => scale.ticks(gap).filter(tick => tick.value < end),
    });
}

function block(pen, colour, x, y, width, height) {
    pen.fillStyle = colourOf(colour);
    pen.fillRect(x, y, width, height);
}

function write(pen, text, x, y, align = 'left', colour = 'dim') {
    Object.assign(pen, {fillStyle: colourOf(colour), textAlign: align});
    pen.fillText(text, x, y);
}

function fitText(pen, text, room) {
    const width = pen.measureText(text).width;
    return width <= room ? text : `${[...text].slice(0, Math.max(0, (text.length * room) / width - 2)).join('')}…`;
}

function drawXAxis(pen, box, scale, format, title) {
    block(pen, 'rule', box.left, box.bottom, box.width, 1);
    let free = 0;
    for (const {value, step} of scale.ticks(85)) {
        const [x, text] = [Math.round(scale(value)), format(value, step)];
        const half = pen.measureText(text).width / 2;
        block(pen, 'rule', x, box.bottom, 1, 5);
        if (x - half < free || x + half > pen.canvas.clientWidth) continue;
        write(pen, text, x, box.bottom + 14, 'center');
        free = x + half + 8;
    }
    if (title) write(pen, title, box.left + box.width / 2, box.bottom + 31, 'center');
}

function drawYAxis(pen, box, scale, format, title) {
    for (const {value, step} of scale.ticks(38)) {
        const y = Math.round(scale(value));
        block(pen, 'grid', box.left, y, box.width, 1);
        write(pen, format(value, step), box.left - 7, y, 'right');
    }
    write(pen, title, box.left - 7, box.top - 14, 'right');
}

// Stripes over what the page had no room for, so that it is not taken for idle time.
function hatch(pen, x, y, width, height) {
    const tile = new OffscreenCanvas(6, 6).getContext('2d');
    for (let i = 0; i < 6; i++) block(tile, 'faint', i, 5 - i, 1, 1);
    pen.fillStyle = pen.createPattern(tile.canvas, 'repeat');
    pen.fillRect(x, y, width, height);
}
