// What ran, on what, how much of it was kept, and what the report was asked for.

import {numberColumn, textColumn} from './columns.js';
import {el} from './dom.js';
import {counted, decimal, identifier, share, time} from './format.js';
import {hasManyDevices, query, run} from './model.js';
import {Table} from './table.js';

function fact(label, value, details, isAlert = false) {
    return el(
        isAlert ? 'div.fact.alert' : 'div.fact',
        el('span.hint', label),
        el('strong', {title: value}, value),
        el('span.hint', details.filter(Boolean).join(' · ')),
    );
}

const megahertz = hz => decimal(hz && hz / 1e6);
const clockRange = device => `${megahertz(device.clock_min_hz)} to ${megahertz(device.clock_max_hz)}`;

const drift = ({drift_ppm: ppm, drift_error_ppm: error}) =>
    ppm !== null && `drifts by ${decimal(ppm, 1)} ± ${decimal(Math.ceil(error * 10) / 10, 1)} ppm`;

function deviceFacts(device) {
    return [
        fact('GPU', device.name, [
            device.compute_capability && `sm_${device.compute_capability}`,
            device.sm_count && counted(device.sm_count, 'SM'),
            device.rank !== null && `rank ${device.rank}`,
        ]),
        device.clock_mean_hz && fact('Measured clock', `${megahertz(device.clock_mean_hz)} MHz`, [clockRange(device)]),
        device.floor_cycles &&
            fact('An empty section reads', counted(device.floor_cycles, 'cycle'), [
                device.tick_ns && `globaltimer steps by ${decimal(device.tick_ns)} ns`,
            ]),
        device.tie_error_ns && fact('Tied to the host’s clock', `±${time(device.tie_error_ns)}`, [drift(device)]),
    ];
}

// A CSV has no launches, and does not say what was lost in its making.
function spanFacts() {
    const emitted = run.spans + run.dropped + run.set_aside;
    const loss = (label, count) => fact(label, decimal(count), [`${share(count / emitted)} of all spans`], count > 0);
    return [
        fact('Spans', decimal(run.spans), [
            run.launches && `in ${counted(run.launches, 'launch', 'launches')}`,
            run.binned && `${decimal(run.binned)} only in histograms`,
        ]),
        (run.dropped || (run.launches && !run.broken_promises)) && loss('Dropped', run.dropped),
        run.broken_promises &&
            fact('Missing', 'an unknown number', [`from ${counted(run.broken_promises, 'warp')}`], true),
        run.set_aside && loss('Set aside', run.set_aside),
    ];
}

function querySummary() {
    const filters = Object.entries(query.filters).filter(([, values]) => values.length);
    const {between} = run;
    return [
        filters.map(([name, values]) => el('code', `--${name} ${values.join(',')}`)),
        filters.length && !between && el('span', `${decimal(query.passed)} spans pass the filters.`),
        between &&
            el(
                'span',
                `${counted(between.pairs, 'pair')} of marks; ${decimal(between.unpaired_from)} first and ` +
                    `${decimal(between.unpaired_to)} second marks unpaired.`,
            ),
        run.overhead_subtracted &&
            el(
                'span',
                'The markers’ own cost is subtracted from sections and from warp time. Work in flight may have ' +
                    'hidden it, so a section with markers inside has a range. Shares and pictures are of the lower ends.',
            ),
    ];
}

function deviceTable() {
    const devices = run.devices.map((device, id) => ({...device, id}));
    return el(
        'details',
        el('summary', counted(run.lengths.devices, 'GPU')),
        new Table(devices, [
            numberColumn('GPU', device => device.id, identifier),
            textColumn('name', device => device.name),
            textColumn('host', device => device.host),
            numberColumn('rank', device => device.rank, identifier),
            numberColumn('ordinal', device => device.ordinal, identifier),
            {
                head: 'MHz',
                key: device => device.clock_mean_hz,
                cell: device => `${megahertz(device.clock_mean_hz)} (${clockRange(device)})`,
            },
            numberColumn('empty section, cycles', device => device.floor_cycles),
            devices.some(device => device.tie_error_ns) &&
                numberColumn('tie error', device => device.tie_error_ns, time),
            numberColumn('dropped', device => device.dropped),
            numberColumn('set aside', device => device.set_aside),
        ]).node,
    );
}

export function headerPart() {
    const commands = [...new Set(run.devices.map(device => device.command).filter(Boolean))];
    const title = commands.length > 1 ? `${commands[0]} (and ${decimal(commands.length - 1)} more)` : commands[0];
    document.title = `${title ?? 'Report'} · warpclock`;
    return [
        title && el('h1', {title}, title),
        el(
            'div.facts',
            run.wall_ns && fact('Wall time', time(run.wall_ns), [hasManyDevices && 'of the longest process']),
            !hasManyDevices && run.devices[0]?.name && deviceFacts(run.devices[0]),
            spanFacts(),
        ),
        el('p.asked', querySummary()),
        hasManyDevices && deviceTable(),
    ];
}
