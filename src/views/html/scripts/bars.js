// Gathers a tally's bins into the bars of a picture. A bar holds whole bins, so its count is exact.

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

function edgesOf(kind, low, high, wanted, tally) {
    const knee = kneeOf(tally);
    const isWide = kind === 'log' && high + knee > 3 * (low + knee);
    return (isWide ? wideningEdges : evenEdges)(low, high, wanted, tally.bin_shift, knee);
}

// Gives the bars that are not empty: {from, to} where they stand, and {low, high, count, before} of what they hold.
// What lies past the last edge makes one more bar, with no `to`.
function barsOf(tally, edges) {
    const bars = [];
    let [index, before] = [0, 0];
    for (const {low, high, count} of binsOf(tally)) {
        while (low >= edges[index + 1]) index++;
        if (bars.at(-1)?.from !== edges[index])
            bars.push({from: edges[index], to: edges[index + 1], low, count: 0, before});
        Object.assign(bars.at(-1), {high, count: bars.at(-1).count + count});
        before += count;
    }
    return bars;
}

// A table's column of small histograms on one log axis. Those in another unit than the first are left blank.
function spreadColumn(items, tallyOf, colourFor) {
    const [width, height] = [150, 24];
    const drawn = items.map(tallyOf).filter(tally => tally?.bins.length);
    const tallies = new Set(drawn.filter(tally => tally.in_cycles === drawn[0].in_cycles));
    const [low, high] = [least([...tallies].map(({bins}) => bins[0])), most([...tallies].map(({bins}) => bins.at(-2)))];
    const cell = item => {
        const tally = tallyOf(item);
        if (!tallies.has(tally)) return null;
        const x = scaleOf('log', low, high + 1, 1, width - 2, kneeOf(tally));
        const bars = barsOf(tally, edgesOf('log', low, high, 50, tally));
        const tallest = most(bars.map(bar => bar.count));
        const d = bars
            .map(
                ({from, to, count}) =>
                    `M${x(from)} ${height}v${-Math.max(1, (height * count) / tallest)}` +
                    `h${Math.max(1.5, x(to) - x(from))}V${height}z`,
            )
            .join('');
        return el('svg.spread', {width, height}, el('path', {d, fill: `var(--${colourFor(item)})`}));
    };
    return drawn.length > 0 && {head: el('span', {title: 'On a log axis'}, latencyRange(drawn[0], low, high)), cell};
}
