// The theme's colours, for canvases and legends. theme.css defines them.

import {el} from './dom.js';
import {clamp} from './numbers.js';

const knownColours = new Map();

// [red, green, blue]
export function rgbOf(name) {
    if (!knownColours.has(name)) {
        const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
        knownColours.set(
            name,
            [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16)),
        );
    }
    return knownColours.get(name);
}

export function forgetColours() {
    knownColours.clear();
}

export const colourOf = name => `rgb(${rgbOf(name)})`;

export const RAMPS = {
    amount: ['amount-0', 'amount-1', 'amount-2', 'amount-3', 'amount-4'],
    contrast: ['faster-1', 'faster-0', 'even', 'slower-0', 'slower-1'],
    presence: ['card', 'presence'],
};

export function rampRgb(ramp, fraction) {
    const place = clamp(fraction, 0, 1) * (ramp.length - 1);
    const stop = Math.min(Math.floor(place), ramp.length - 2);
    const next = rgbOf(ramp[stop + 1]);
    return rgbOf(ramp[stop]).map((value, channel) => Math.round(value + (next[channel] - value) * (place - stop)));
}

export const rampColour = (ramp, fraction) => `rgb(${rampRgb(ramp, fraction)})`;

export function rampKey(ramp, from, to) {
    const stops = ramp.map(name => `var(--${name})`);
    return el('span.key', from, el('span.ramp', {style: `background: linear-gradient(to right, ${stops})`}), to);
}

export function chip(colour) {
    return el('span.chip', {style: `background: var(--${colour})`});
}

export function inkOn(colour) {
    const [red, green, blue] = rgbOf(colour);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? '#000' : '#fff';
}
