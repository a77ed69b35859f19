// Each kernel's calls and elapsed time.

import {ifKnown, lossFlag, meter, numberColumn} from './columns.js';
import {clipped, el, heading} from './dom.js';
import {counted, identifier, share, time, UNKNOWN} from './format.js';
import {kernelName, query, run, sourceLocation, timers} from './model.js';
import {Table} from './table.js';

function localMemory(bytes) {
    return bytes
        ? el('span.alert', {title: 'Spills or stack, for each thread'}, counted(bytes, 'byte'))
        : identifier(bytes);
}

function change(slowdown) {
    if (slowdown === null) return UNKNOWN;
    const text = `${slowdown < 1 ? '−' : '+'}${share(Math.abs(slowdown - 1))}`;
    return slowdown > 1.1 ? el('span.alert', text) : text;
}

// A figure of the marked build, with the unmarked one's beneath it.
function resourceColumn(head, key, format = identifier) {
    const unmarked = kernel => kernel.baseline?.[key] ?? null;
    return {
        ...numberColumn(head, kernel => kernel[key]),
        cell: kernel => [format(kernel[key]), unmarked(kernel) !== null && el('span.under', `was ${unmarked(kernel)}`)],
    };
}

function advice(kernels) {
    const lean = kernels.filter(kernel => kernel.fits_lean);
    const leanNames =
        lean.length === kernels.length ? 'This run' : lean.map(kernel => kernelName(kernel.kernel)).join(', ');
    const unrecorded = kernels.reduce((sum, kernel) => sum + kernel.unrecorded_calls, 0);
    const lines = [
        unrecorded > 0 && `Calls that ran without markers, to be timed, and are not recorded: ${unrecorded}.`,
        !run.devices.some(device => device.is_in_process) &&
            kernels.some(kernel => kernel.slowdown === null && kernel.marker_share !== null && !kernel.is_rewritten) &&
            'To measure the markers’ whole effect, give record --baseline a build with -DWCLK_DISABLE.',
        lean.length && `${leanNames} would have fitted -DWCLK_LEAN, which disturbs less.`,
    ].filter(Boolean);
    return lines.length && el('p.hint', lines.join(' '));
}

export function kernelsPart() {
    const kernels = run.kernels.filter(kernel => kernel.calls || kernel.uncovered_share !== null);
    const picksWarps = ['sm', 'block', 'warp', 'role'].some(name => query.filters[name].length);
    const elapsed = (head, key) => numberColumn(head, kernel => kernel.ns?.[key] ?? null, time);
    const name = kernel =>
        el('div.name', clipped(kernelName(kernel.kernel)), lossFlag(kernel), el('span.hint', sourceLocation(kernel)));
    return (
        kernels.length && [
            heading(
                timers.length ? 'Kernels with markers' : 'Kernels',
                'Elapsed time, from a call’s first recorded warp to its last' +
                    (picksWarps ? ', whatever the filters on warps' : ''),
            ),
            new Table(kernels, [
                {head: 'kernel', isText: true, key: kernel => kernel.kernel, cell: name},
                ...[
                    numberColumn(
                        'share',
                        kernel => kernel.share,
                        fraction => meter(fraction, 'presence'),
                    ),
                    elapsed('time', 'sum'),
                    numberColumn('calls', kernel => kernel.calls),
                    elapsed('mean', 'mean'),
                    elapsed('min', 'min'),
                    elapsed('max', 'max'),
                    numberColumn('warps', kernel => kernel.warps),
                    numberColumn('slowdown', kernel => kernel.slowdown, change, 'Against the unmarked build'),
                    resourceColumn('registers', 'registers'),
                    resourceColumn('local memory', 'local_bytes', localMemory),
                    resourceColumn('blocks an SM', 'blocks_per_sm'),
                    numberColumn(
                        'markers',
                        kernel => kernel.marker_share,
                        share,
                        'The least that they took of warp time',
                    ),
                    numberColumn(
                        'in no section',
                        kernel => kernel.uncovered_share && kernel.uncovered_share - kernel.uncovered_marker_share,
                        share,
                        'The share of warp time outside every section, less the markers’',
                    ),
                ].map(column => ifKnown(kernels, column)),
            ]).node,
            advice(kernels),
        ]
    );
}
