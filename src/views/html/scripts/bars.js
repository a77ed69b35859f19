// Gathers a histogram's bins into the bars of a picture. A bar holds whole bins, so its count is exact.

import {binsOf, kneeOf} from './model.js';

// How many values share a bin at this value: warpclock/detail/bucket.h, after any joining by sections.c.
function binWidth(value, shift) {
    return 2 ** (Math.max(0, Math.floor(Math.log2(value)) - 7) + shift);
}

function evenEdges(low, high, wanted, shift) {
    const finest = binWidth(high, shift);
    const width = Math.ceil((high + 1 - low) / wanted / finest) * finest;
    const first = Math.floor(low / finest) * finest;
    return Array.from({length: Math.floor((high - first) / width) + 2}, (_, index) => first + index * width);
}

// With fewer than four bins a bar, the jump from one to two would look like a feature of the data.
function wideningEdges(low, high, wanted, shift, knee) {
    const growth = Math.max(((high + knee) / (low + knee)) ** (1 / wanted) - 1, 1 / 32);
    const snap = value => Math.round(value / binWidth(value, shift)) * binWidth(value, shift);
    const edges = [low];
    for (let edge = edges[0]; edge <= high; edges.push(edge))
        edge = snap(edge + Math.max((edge + knee) * growth, binWidth(edge, shift)));
    return edges;
}

export function edgesOf(kind, low, high, wanted, stats) {
    const knee = kneeOf(stats);
    const isWide = kind === 'log' && high + knee > 3 * (low + knee);
    return (isWide ? wideningEdges : evenEdges)(low, high, wanted, stats.bin_shift, knee);
}

// Gives the bars that are not empty: {from, to} on the axis, and {low, high, count, before} of their spans.
// What lies past the last edge makes one more bar, with no `to`.
export function barsOf(stats, edges) {
    const bars = [];
    let [index, before] = [0, 0];
    for (const {low, high, count} of binsOf(stats)) {
        while (low >= edges[index + 1]) index++;
        if (bars.at(-1)?.from !== edges[index])
            bars.push({from: edges[index], to: edges[index + 1], low, count: 0, before});
        Object.assign(bars.at(-1), {high, count: bars.at(-1).count + count});
        before += count;
    }
    return bars;
}
