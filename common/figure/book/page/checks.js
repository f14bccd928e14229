// Can I trust this run? The notices, and a few measures held against rules of thumb.
/* global groupBy, lossesOf, numberOf, percent, sampleOf */
/* exported checksOf, noticesOf, tablesOf */
'use strict';

// Each names the table and column that hold it, and the share past which it deserves a look. The
// limits only draw the eye, and the page states them; no result depends on them.
const MEASURES = [
    {
        title: 'Mutation load',
        kind: 'quality',
        column: 'mutation_frequency',
        unit: 'of V bases',
        most: 0.1,
        meaning: 'Naive cells have none, and memory cells 3 to 10%. More may mean that the ' +
            'germline does not fit. Selection needs mutations, and genotypes are surest with few.',
    },
    {
        title: 'Coverage of the V',
        kind: 'quality',
        column: 'v_coverage',
        unit: 'of the V gene is read',
        least: 0.8,
        meaning: 'With under 80%, alleles that differ in the unread part cannot be told apart, ' +
            'and selection is of the rest alone.',
    },
    {
        title: 'Chimeras',
        kind: 'quality',
        column: 'chimera_rate',
        unit: 'of reads join two V genes',
        most: 0.05,
        meaning: 'These PCR artefacts were left out. Those of two similar genes go unseen, so ' +
            'above 5% be wary of novel alleles and of mutation counts. Where the germline fits ' +
            'poorly, some are reads of genes that it lacks.',
    },
    {
        title: 'Germline fit',
        kind: 'fit',
        column: 'reads_explained',
        unit: 'of reads are of alleles that their subject was shown to carry',
        least: 0.8,
        meaning: 'With under 80% the reads are too few, or far from the germline set, and some ' +
            'inherited differences may be counted as mutations.',
    },
];
const LOSS = {
    title: 'Reads lost',
    unit: 'of reads',
    most: 0.3,
    meaning: 'Above 30%, what remains may not stand for the sample.',
};
const MOST_FALSE_CONTROLS = 0.2; // of 95% intervals; four times what chance gives
const MOST_NAMED = 3; // samples in one sentence

function tablesOf(exhibits, kind) {
    return exhibits.filter(exhibit => exhibit.table && exhibit.kind === kind);
}

function someOf(names) {
    const rest = names.length - MOST_NAMED;
    return names.slice(0, MOST_NAMED).join('; ') + (rest > 0 ? `; and ${rest} more` : '');
}

// Lists of [{of, step, message}]: one for each name of a warning, or else for each step, such as
// "IGH diversity of" any sample. Samples' messages of one name differ only in their numbers.
function noticesOf(exhibits, kinds) {
    const records = kinds.flatMap(kind => tablesOf(exhibits, kind))
        .flatMap(exhibit => exhibit.table.records)
        .filter(record => !record.kind || ['warning', 'too_few', 'error'].includes(record.kind));
    const kindOf = record => record.name || (record.step || '').replace(/ of .*/, ' of');
    return [...groupBy(records, kindOf).values()]
        .map(same => same.map(record => ({
            of: sampleOf(record) || record.group || '',
            step: record.step || record.program || '',
            message: record.message || record.reason || record.value,
        })));
}

// `values` are [{name, value, weight}].
function judge(measure, values, exhibit) {
    const { title, unit, meaning, least = 0, most = 1 } = measure;
    const known = values.filter(({ value, weight }) => !Number.isNaN(value) && weight > 0);
    if (!known.length) {
        return null;
    }
    const mean = d3.sum(known, one => one.value * one.weight) / d3.sum(known, one => one.weight);
    const excess = ({ value }) => Math.max(least - value, value - most);
    const outside = known.filter(one => excess(one) > 0).sort((a, b) => excess(b) - excess(a));
    const [lowest, highest] = d3.extent(known, one => one.value).map(percent);
    return {
        title,
        exhibit,
        meaning,
        value: percent(mean),
        detail: `${unit}${lowest === highest ? '' : `, from ${lowest} to ${highest}`}.`,
        concern: someOf(outside.map(one => `${one.name || 'the sample'} (${percent(one.value)})`)),
    };
}

function lossCheck(exhibit) {
    const samples = lossesOf(exhibit.table);
    const check = judge(LOSS,
        samples.map(({ name, lost, reads }) => ({ name, value: lost, weight: reads })), exhibit);
    const losses = samples.flatMap(sample =>
        sample.losses.map(loss => ({ ...loss, reads: loss.share * sample.reads })));
    const [commonest] = [...groupBy(losses, loss => `${loss.reason} (step ${loss.step})`)]
        .sort((a, b) => d3.sum(b[1], loss => loss.reads) - d3.sum(a[1], loss => loss.reads));
    if (check && commonest) {
        check.detail += ` The commonest reason: ${commonest[0]}.`;
    }
    return check;
}

function measureCheck(measure, exhibit) {
    return judge(measure, exhibit.table.records.map(record => ({
        name: [sampleOf(record), record.locus].filter(Boolean).join(', '),
        value: numberOf(record[measure.column]),
        weight: 'reads' in record ? numberOf(record.reads) : 1,
    })), exhibit);
}

function controlCheck(exhibit) {
    const controls = exhibit.table.records.filter(record =>
        Object.values(record).includes('out_of_frame') && record.pooled_sigma !== '');
    const failed = controls.filter(one => one.pooled_ci_lower > 0 || one.pooled_ci_upper < 0);
    const narrowest = d3.min(controls, one => one.pooled_ci_upper - one.pooled_ci_lower);
    const nameOf = one => [sampleOf(one), one.locus, one.region.toUpperCase()].filter(Boolean);
    return controls.length === 0 ? null : {
        title: 'Control of selection',
        exhibit,
        meaning: 'Out-of-frame rearrangements are under no selection, so about 19 in 20 should. ' +
            'A bias smaller than the intervals would not show here.',
        value: `${controls.length - failed.length} of ${controls.length}`,
        detail: `out-of-frame intervals hold 0. The narrowest is ±${(narrowest / 2).toFixed(2)}.`,
        concern: failed.length > MOST_FALSE_CONTROLS * controls.length
            ? someOf(failed.map(one => nameOf(one).join(', '))) : '',
    };
}

// [{title, value, detail, meaning, concern, exhibit}]; `concern` names what is past the limit.
function checksOf(exhibits) {
    return [
        ...tablesOf(exhibits, 'accounting').map(lossCheck),
        ...MEASURES.flatMap(measure =>
            tablesOf(exhibits, measure.kind).map(exhibit => measureCheck(measure, exhibit))),
        ...tablesOf(exhibits, 'strengths').map(controlCheck),
    ].filter(Boolean);
}
