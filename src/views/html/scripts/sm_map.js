// Every section on every SM, each against the section's figure for the average SM.

import {Chart} from './chart.js';
import {RAMPS, rampColour, rampKey} from './colours.js';
import {el, fill, heading, note, radioGroup} from './dom.js';
import {drawText, fitText} from './draw.js';
import {emit} from './events.js';
import {counted, decimal, latency} from './format.js';
import {hasManyDevices, hasManyKernels, mappedSms, plottedValue, sections, smName} from './model.js';
import {clamp, maxOf, minOf, records, sum} from './numbers.js';

const SM_ROW_HEIGHT = 22;
const MIN_CONTRAST = 1.05; // the colours span at least this ratio, so that noise stays pale

const SM_MEASURES = {
    mean: cell => cell.sum / cell.count,
    max: cell => cell.max,
    total: cell => cell.sum,
    count: cell => cell.count,
};

function smRow(section, measure) {
    const stored = records(section.map.cells, ['count', 'max', 'sum']);
    const cells = mappedSms.map(({index}) => stored[index]);
    const used = cells.filter(cell => cell.count);
    const usual =
        measure === 'mean' ? plottedValue(section, 'mean') : sum(used.map(SM_MEASURES[measure])) / used.length;
    for (const cell of used) cell.ratio = usual ? SM_MEASURES[measure](cell) / usual : 1;
    return {section, cells};
}

function smTip(section, sm, cell, measure) {
    const click = () => {
        emit('section', section);
        emit('sm', sm);
    };
    return {
        title: `${section.name} on ${smName(sm)}`,
        colour: section.colour,
        click,
        rows: [
            ['count', decimal(cell.count)],
            ['mean', latency(section, cell.sum / cell.count)],
            ['max', latency(section, cell.max)],
            ['total', latency(section, cell.sum)],
            [`${measure} against all SMs`, `${decimal(cell.ratio, 3)}×`],
        ],
    };
}

function drawSmMap(ctx, box, {rows, measure, contrast}) {
    const width = Math.min(48, box.width / mappedSms.length);
    const columnAt = index => Math.round(box.left + index * width);
    rows.forEach(({section, cells}, row) => {
        const top = box.top + row * SM_ROW_HEIGHT;
        const name = hasManyKernels ? `${section.name} · ${section.kernel}` : section.name;
        drawText(ctx, fitText(ctx, name, box.left - 10), box.left - 10, top + SM_ROW_HEIGHT / 2 - 1, 'right', 'ink');
        cells.forEach(({count, ratio}, index) => {
            if (!count) return;
            ctx.fillStyle = rampColour(RAMPS.contrast, 0.5 + Math.log(ratio) / Math.log(contrast) / 2);
            ctx.fillRect(
                columnAt(index),
                top,
                Math.max(1, columnAt(index + 1) - columnAt(index) - (width > 5)),
                SM_ROW_HEIGHT - 2,
            );
        });
    });
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2((hasManyDevices ? 48 : 32) / width)));
    mappedSms.forEach(({device, sm}, index) => {
        const label = hasManyDevices ? `${device}:${sm}` : `${sm}`;
        if (index % stride === 0) drawText(ctx, label, box.left + (index + 0.5) * width, box.bottom + 9, 'center');
    });
    drawText(ctx, hasManyDevices ? 'GPU:SM' : 'SM', box.left - 14, box.bottom + 9, 'right');
    return (x, y) => {
        const {section, cells} = rows[Math.floor((y - box.top) / SM_ROW_HEIGHT)];
        const index = Math.floor((x - box.left) / width);
        return cells[index]?.count && smTip(section, mappedSms[index], cells[index], measure);
    };
}

export function smMapPart() {
    const mapped = sections.filter(section => section.map);
    if (!mapped.length) return null;
    if (!mappedSms.length)
        return [heading('SMs'), note('The input does not say which SM ran each span. Give the CSV an sm column.')];
    const [view, key] = [{}, el('span')];
    const chart = new Chart('sms', {left: 170, top: 0, right: 12, bottom: 18}, (ctx, box) => drawSmMap(ctx, box, view));
    function show(measure) {
        const rows = mapped.map(section => smRow(section, measure));
        const ratios = rows.flatMap(({cells}) => cells.map(cell => cell.ratio)).filter(Boolean);
        const contrast = clamp(Math.max(maxOf(ratios), 1 / minOf(ratios)), MIN_CONTRAST, 4);
        Object.assign(view, {rows, measure, contrast});
        fill(key, rampKey(RAMPS.contrast, `≤ ${decimal(1 / contrast, 2)}×`, `≥ ${decimal(contrast, 2)}×`));
        chart.show(
            `Map of ${counted(rows.length, 'section')} on ${counted(mappedSms.length, 'SM')}`,
            rows.length * SM_ROW_HEIGHT,
        );
    }
    show('mean');
    return [
        heading(
            'SMs',
            'Each section on each SM, against its average over all SMs',
            key,
            radioGroup('compare', Object.keys(SM_MEASURES), 'mean', show),
        ),
        chart.canvas,
    ];
}
