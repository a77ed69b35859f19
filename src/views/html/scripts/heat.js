// One section's latency against the time at which each span began.

import {Chart} from './chart.js';
import {RAMPS, rampColour, rampKey} from './colours.js';
import {el, fill, note, radioGroup} from './dom.js';
import {drawXAxis, drawYAxis} from './draw.js';
import {counted, decimal, latencyRange, latencyTick, timestamp} from './format.js';
import {data, kneeOf} from './model.js';
import {maxOf, sum} from './numbers.js';
import {centred, scaleOf} from './scale.js';

function drawHeat(ctx, box, section, heat, title) {
    const {edges} = section.map;
    const columns = heat.counts.length / (edges.length - 1);
    const x = scaleOf('linear', 0, columns * heat.column_width, box.left, box.right);
    const y = scaleOf('log', edges[0], edges.at(-1), box.bottom, box.top, kneeOf(section));
    const columnAt = index => Math.round(x(index * heat.column_width));
    const fullest = Math.log(Math.max(2, maxOf(heat.counts)));
    drawYAxis(
        ctx,
        box,
        centred(y, edges.at(-1)),
        (value, step) => latencyTick(section, value, step),
        section.in_cycles ? 'cycles' : 'time',
    );
    heat.counts.forEach((count, index) => {
        if (!count) return;
        const [row, column] = [Math.floor(index / columns), index % columns];
        const [top, bottom] = [Math.round(y(edges[row + 1])), Math.round(y(edges[row]))];
        ctx.fillStyle = rampColour(RAMPS.amount, Math.log(count) / fullest);
        ctx.fillRect(columnAt(column), top, columnAt(column + 1) - columnAt(column), Math.max(1, bottom - top));
    });
    drawXAxis(ctx, box, x, timestamp, title);
    return (atX, atY) => {
        const column = Math.floor(x.valueAt(atX) / heat.column_width);
        const row = edges.findLastIndex(edge => edge <= y.valueAt(atY + 0.5));
        const count = heat.counts[row * columns + column];
        const [from, to] = [column, column + 1].map(index => timestamp(index * heat.column_width, heat.column_width));
        return (
            count && {
                title: counted(count, 'span'),
                rows: [
                    ['latency', latencyRange(section, edges[row], edges[row + 1] - 1)],
                    ['start', `${from} to ${to}`],
                ],
            }
        );
    };
}

function heatTitle(isWholeRun, isRelaunched) {
    if (data.timeline.in_cycles && (isWholeRun || !isRelaunched))
        return 'start, with each SM counted from its first span';
    if (isWholeRun) return 'start, from the kernel’s first launch';
    return isRelaunched ? 'start within its launch, all launches together' : 'start within the launch';
}

export function heatPanel() {
    let [section, heat, over] = [null, null, 'launch'];
    const chart = new Chart('heat', {left: 58, top: 26, right: 12, bottom: 40}, (ctx, box) =>
        drawHeat(ctx, box, section, heat, heatTitle(heat === section.map.run, section.map.run)),
    );
    const overChoice = radioGroup('over', ['launch', 'run'], over, chosen => {
        over = chosen;
        show(section);
    });
    const node = el('div.panel');
    function show(chosen) {
        const title = el('h3', 'Latency against time');
        const {map, count} = chosen;
        if (!map)
            return fill(node, title, note('Only the largest sections have maps. Choose this one with --section.'));
        [section, heat] = [chosen, map[over] ?? map.launch];
        const placed = sum(heat.counts);
        if (!placed)
            return fill(
                node,
                title,
                note('The input does not say when these spans began. Give the CSV a start or start_ns column.'),
            );
        const key = rampKey(RAMPS.amount, '1', `${counted(Math.max(2, maxOf(heat.counts)), 'span')}, log`);
        fill(
            node,
            el('div.heading', title, el('div.controls', key, map.run && overChoice)),
            chart.canvas,
            placed < count && note(`Only ${decimal(placed)} of its ${decimal(count)} spans could be placed.`),
        );
        chart.show(`Heat map of ${counted(placed, 'span')}`, 200);
    }
    return {node, show};
}
