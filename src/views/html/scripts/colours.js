// The theme's colours, for canvases and for each section. theme.css defines them.

const SECTION_COLOURS = 8;

// A kernel's largest sections get the colours that are easiest to tell apart. Marks come after spans.
{
    const used = new Map();
    for (const section of data.sections) {
        const index = used.get(section.kernel_id) ?? 0;
        used.set(section.kernel_id, index + 1);
        section.colour = `section-${index % SECTION_COLOURS}`;
    }
}

const knownColours = new Map();

// [red, green, blue]
function rgbOf(name) {
    if (!knownColours.has(name)) {
        const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
        knownColours.set(
            name,
            [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16)),
        );
    }
    return knownColours.get(name);
}

const colourOf = name => `rgb(${rgbOf(name)})`;

const RAMPS = {
    amount: ['amount-0', 'amount-1', 'amount-2', 'amount-3', 'amount-4'],
    contrast: ['faster-1', 'faster-0', 'even', 'slower-0', 'slower-1'],
    presence: ['card', 'presence'],
};

function rampRgb(ramp, fraction) {
    const place = clamp(fraction, 0, 1) * (ramp.length - 1);
    const stop = Math.min(Math.floor(place), ramp.length - 2);
    const next = rgbOf(ramp[stop + 1]);
    return rgbOf(ramp[stop]).map((value, channel) => Math.round(value + (next[channel] - value) * (place - stop)));
}

const rampColour = (ramp, fraction) => `rgb(${rampRgb(ramp, fraction)})`;

function rampKey(ramp, from, to) {
    const stops = ramp.map(name => `var(--${name})`);
    return el('span.key', from, el('span.ramp', {style: `background: linear-gradient(to right, ${stops})`}), to);
}

function chip(colour) {
    return el('span.chip', {style: `background: var(--${colour})`});
}

function inkOn(colour) {
    const [red, green, blue] = rgbOf(colour);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? '#000' : '#fff';
}
