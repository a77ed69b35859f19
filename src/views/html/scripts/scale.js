// Linear and log scales, and their ticks.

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
export function scaleOf(kind, low, high, from, to, knee = 1) {
    const transform = value => (kind === 'log' ? Math.log(value + knee) : value);
    const invert = transformed => (kind === 'log' ? Math.exp(transformed) - knee : transformed);
    const slope = (to - from) / (transform(high) - transform(low) || 1);
    const scale = value => from + (transform(value) - transform(low)) * slope;
    scale.valueAt = pixel => invert(transform(low) + (pixel - from) / slope);
    scale.ticks = gap =>
        (kind === 'log' ? logTicks : linearTicks)(low, high, Math.max(2, Math.abs(to - from) / gap), knee);
    return scale;
}

// For histograms of integers: the value n covers n to n + 1, so its tick belongs at n + 0.5.
export function centred(scale, end) {
    return Object.assign(value => scale(value + 0.5), {
        ticks: gap => scale.ticks(gap).filter(tick => tick.value < end),
    });
}
