// The kinds of column and cell that several tables have.

import {clipped, el} from './dom.js';
import {decimal, share, UNKNOWN} from './format.js';
import {clamp} from './numbers.js';

export function numberColumn(head, key, format = decimal, help = '') {
    return {head, key, help, cell: item => format(key(item))};
}

export function textColumn(head, key, format = text => text ?? UNKNOWN) {
    return {head, key, isText: true, cell: item => clipped(format(key(item)))};
}

// False, which a table skips, if no item has a value in the column.
export function ifKnown(items, column) {
    return items.some(item => column.key(item) !== null) && column;
}

export function meter(fraction, colour) {
    const style = `width: ${clamp(fraction, 0, 1) * 100}%; background: var(--${colour})`;
    return [Number.isFinite(fraction) && el('span.meter', el('span', {style})), el('span.share', share(fraction))];
}

export const LOSS_NOTE = 'Spans were dropped or set aside while this kernel ran, so its figures may be skewed.';

export function lossFlag({lost_spans: lostSpans}) {
    return lostSpans && el('span.flag', {title: LOSS_NOTE}, '!');
}

export const SPARK_WIDTH = 150;
export const SPARK_HEIGHT = 24;

// A bar chart that fits a cell. A bar is {left, width, height}, in pixels.
export function sparkBars(bars, colour) {
    const d = bars
        .map(({left, width, height}) => `M${left} ${SPARK_HEIGHT}v${-height}h${width}V${SPARK_HEIGHT}z`)
        .join('');
    return el('svg.spread', {width: SPARK_WIDTH, height: SPARK_HEIGHT}, el('path', {d, fill: `var(--${colour})`}));
}
