// One section's distribution, with its percentiles.

const TAIL_SHARE = 0.001;

// On a linear axis one far outlier would push all else into the first bar, so a long thin tail gets one bar to itself.
function linearReach(tally) {
    const bins = binsOf(tally);
    let left = tally.count;
    const body = bins.find(bin => (left -= bin.count) <= tally.count * TAIL_SHARE).high;
    const [low, high] = [bins[0].low, bins.at(-1).high];
    return high - low > 2 * (body - low) ? Math.min(high, body + (body - low) / 4 + 8) : high;
}

const percentileLabels = scope.statistics.filter(label => label.startsWith('p'));

// Labels that would collide move to the right; each is tied to its line.
function drawPercentiles(pen, box, tally, place) {
    const marks = percentileLabels.map(label => ({label, x: Math.round(place(drawnFigure(tally, label)))}));
    let free = box.left + 12;
    for (const mark of marks) {
        mark.half = pen.measureText(mark.label).width / 2 + 3;
        mark.at = Math.max(mark.x, free + mark.half);
        free = mark.at + mark.half;
    }
    free = pen.canvas.clientWidth;
    for (const mark of marks.reverse()) {
        mark.at = Math.min(mark.at, free - mark.half);
        free = mark.at - mark.half;
        write(pen, mark.label, mark.at, box.top - 14, 'center', 'ink');
        pen.strokeStyle = colourOf('ink');
        pen.setLineDash([]);
        pen.stroke(new Path2D(`M${mark.at + 0.5} ${box.top - 7}L${mark.x + 0.5} ${box.top - 1}`));
        pen.setLineDash([2, 3]);
        pen.stroke(new Path2D(`M${mark.x + 0.5} ${box.top}V${box.bottom}`));
    }
}

function barTip(tally, bar, colour) {
    const inside = percentileLabels.filter(
        label => drawnFigure(tally, label) >= bar.low && drawnFigure(tally, label) <= bar.high,
    );
    return {
        title: latencyRange(tally, bar.low, bar.high),
        colour,
        rows: [
            ['spans', `${decimal(bar.count)} (${share(bar.count / tally.count)})`],
            ['faster', decimal(bar.before)],
            ['slower', decimal(tally.count - bar.before - bar.count)],
            ...inside.map(label => [label, latency(tally, drawnFigure(tally, label))]),
        ],
    };
}

// A group is drawn on the axis of its whole section, so that groups can be compared.
function drawHistogram(pen, box, {section, tally, xKind, yKind}) {
    const whole = section.tally.in_cycles === tally.in_cycles && section.tally.bins.length ? section.tally : tally;
    const high = xKind === 'log' ? whole.bins.at(-2) : linearReach(whole);
    const edges = edgesOf(xKind, whole.bins[0], high, Math.max(20, box.width / 6), tally);
    const bars = barsOf(tally, edges);
    const tail = bars.find(bar => !bar.to);
    const inset = Math.max(4, (box.width - 40 * edges.length) / 2);
    const x = scaleOf(
        xKind,
        edges[0],
        edges.at(-1),
        box.left + inset,
        box.right - inset - (tail ? 30 : 0),
        kneeOf(tally),
    );
    const y = scaleOf(yKind, 0, most(bars.map(bar => bar.count)) * 1.05, box.bottom, box.top);
    drawYAxis(pen, box, y, short, 'spans');
    for (const bar of bars) {
        [bar.left, bar.right] = (bar.to ? [x(bar.from), x(bar.to)] : [box.right - 12, box.right]).map(Math.round);
        const [width, height] = [bar.right - bar.left, Math.max(1, box.bottom - y(bar.count))];
        block(pen, section.colour, bar.left, box.bottom - height, Math.max(1, width - (width > 3)), height);
    }
    const middle = centred(x, edges.at(-1));
    drawXAxis(pen, box, middle, (value, step) => latencyTick(tally, value, step), tally.in_cycles ? 'cycles' : 'time');
    if (tail)
        write(
            pen,
            `⋯ ${decimal(tail.count)} more, up to ${latency(tally, tail.high)}`,
            box.right,
            box.bottom + 31,
            'right',
            'ink',
        );
    drawPercentiles(pen, box, tally, value => (value < edges.at(-1) ? middle(value) : box.right - 6));
    return at => {
        const distance = bar => Math.max(bar.left - at, at + 1 - bar.right, 0);
        const nearest = bars.reduce((a, b) => (distance(b) < distance(a) ? b : a));
        return distance(nearest) < 6 && barTip(tally, nearest, section.colour);
    };
}

function histogramPanel() {
    const view = {xKind: 'log', yKind: 'linear'};
    const chart = new Chart('histogram', {left: 52, top: 26, right: 12, bottom: 40}, (pen, box) =>
        drawHistogram(pen, box, view),
    );
    const axisChoice = (label, key) =>
        choice(label, ['log', 'linear'], view[key], kind => {
            view[key] = kind;
            chart.paint();
        });
    const controls = el('div.controls', axisChoice('latency', 'xKind'), axisChoice('spans', 'yKind'));
    const node = el('div.panel');
    function show(section, group) {
        const {tally} = group ?? section;
        const title = el('h3', group ? `Distribution of ${groupName(group)}` : 'Distribution');
        if (!tally.bins.length) return fill(node, title, note('Its spans do not share a unit.'));
        Object.assign(view, {section, tally});
        fill(node, el('div.heading', title, controls), chart.canvas);
        const figures = percentileLabels.map(label => `${label} ${latency(tally, drawnFigure(tally, label))}`);
        chart.show(`Histogram of ${counted(tally.count, 'span')}: ${figures.join(', ')}`, 200);
    }
    return {node, show};
}
