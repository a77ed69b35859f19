// Each kernel's calls and elapsed time.

import {ifKnown, lossFlag, meter, numberColumn} from './columns.js';
import {clipped, el, heading} from './dom.js';
import {counted, identifier, share, time} from './format.js';
import {kernelName, query, run, sourceLocation, timers} from './model.js';
import {Table} from './table.js';

function localMemory(bytes) {
    return bytes
        ? el('span.alert', {title: 'Spills or stack, for each thread'}, counted(bytes, 'byte'))
        : identifier(bytes);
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
                    numberColumn('registers', kernel => kernel.registers),
                    numberColumn('local memory', kernel => kernel.local_bytes, localMemory),
                    numberColumn(
                        'in no section',
                        kernel => kernel.uncovered_share,
                        share,
                        'The share of warp time outside every section',
                    ),
                ].map(column => ifKnown(kernels, column)),
            ]).node,
        ]
    );
}
