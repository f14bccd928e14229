// The cohort, and the rule that turns thresholds into genotypes. Nothing here touches the page.
/* exported countCalls, differences, geneOf, geneOrder, isEdited, isTrue, naturalOrder, obtain,
   readCohort, setThreshold, thresholdRows, verdictOf */
'use strict';

const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

// Rows as objects, from a dataset of book.c.
function readDataset(dataset, fields) {
    return dataset.rows.map(row => {
        const object = {};
        fields.forEach((field, i) => {
            object[field] = i < dataset.names.length ? dataset.names[i][row[i]] : row[i];
        });
        return object;
    });
}

function obtain(map, key, create) {
    if (!map.has(key)) {
        map.set(key, create());
    }
    return map.get(key);
}

function isTrue(text) {
    return /^t/i.test(text);
}

function geneOf(name) {
    return name.split('*')[0];
}

// An allele has the name under which genocall reports it. `threshold` is null if it has none.
function newAllele(name, gene) {
    return { name, gene, ascName: '', iuisNames: [], sequence: '', calls: [], threshold: null };
}

// Names each allele by the ASC table, and adds the table's alleles that no subject has reads of.
function applyClusters(alleles, ascRows) {
    const clusterOfGene = new Map();
    for (const [name, ascName, cluster, sequence] of ascRows) {
        const named = alleles.has(name) || !alleles.has(ascName) ? name : ascName;
        const allele = obtain(alleles, named, () => newAllele(name, geneOf(name)));
        Object.assign(allele, { ascName, cluster, sequence: allele.sequence || sequence });
        allele.iuisNames.push(name);
        clusterOfGene.set(allele.gene, clusterOfGene.get(allele.gene) || cluster);
    }
    for (const allele of alleles.values()) {
        const parent = alleles.get(allele.name.replace(/(\*[^_]*)_.*/, '$1')) || {};
        allele.cluster =
            allele.cluster || parent.cluster || clusterOfGene.get(allele.gene) || allele.gene;
    }
}

// genocall gives alleles with one sequence one threshold, so they are edited together.
function linkTwins(alleles) {
    const bySequence = new Map();
    for (const allele of alleles) {
        allele.given = allele.threshold;
        const linked = allele.sequence && allele.threshold !== null;
        allele.twins = linked ? obtain(bySequence, allele.sequence, () => []) : [];
        allele.twins.push(allele);
    }
}

// V comes first in each locus, then D, then J.
function geneOrder(a, b) {
    const key = name =>
        name.replace(/^(IG[HKL]|TR[ABDG])([VDJ])/, (all, locus, segment) =>
            `${locus} ${'VDJ'.indexOf(segment)} `);
    return naturalOrder(key(a), key(b));
}

function listClusters(alleles) {
    const clusters = new Map();
    for (const allele of alleles) {
        const name = allele.cluster;
        obtain(clusters, name, () => ({ name, alleles: [] })).alleles.push(allele);
    }
    for (const cluster of clusters.values()) {
        cluster.alleles.sort((a, b) => naturalOrder(a.name, b.name));
        cluster.genes = [...new Set(cluster.alleles
            .flatMap(allele => [allele.gene, ...allele.iuisNames.map(geneOf)]))]
            .filter(gene => gene !== cluster.name);
        cluster.novel = cluster.alleles.some(allele => allele.novel);
        cluster.seen = cluster.alleles.some(allele => allele.calls.length);
    }
    return [...clusters.values()].sort((a, b) => geneOrder(a.name, b.name));
}

// Gives each novel allele its rows of novelcall's table. Without the table the names tell, as they
// do for D alleles, which novelcall does not seek.
function markNovel(alleles, table, named) {
    for (const name of named.filter(one => !table || /^(IGH|TR[BD])D/.test(one))) {
        alleles.get(name).novel = [];
    }
    for (const row of table ? table.records : []) {
        const allele = obtain(alleles, row.allele, () => newAllele(row.allele, geneOf(row.allele)));
        allele.sequence = allele.sequence || row.sequence || '';
        allele.novel = [...allele.novel || [], row];
    }
}

function readCohort(data, novelTable) {
    const subjects = new Map();
    const alleles = new Map();
    const subjectNamed = name =>
        obtain(subjects, name, () => ({ name: name || 'Subject', calls: [], haplotype: [] }));
    for (const call of readDataset(data.genotypes, ['subject', 'allele', 'gene', 'inGenotype',
        'evidence', 'note', 'sequence', 'identicalTo', 'frequency', 'threshold', 'count',
        'depth'])) {
        const allele = obtain(alleles, call.allele, () => newAllele(call.allele, call.gene));
        Object.assign(call, { allele, subject: subjectNamed(call.subject) });
        allele.calls.push(call);
        call.subject.calls.push(call);
        allele.sequence = allele.sequence || call.sequence;
        if (call.threshold !== null) {
            allele.mixed = allele.mixed || ![null, call.threshold].includes(allele.threshold);
            allele.threshold = allele.threshold === null ? call.threshold
                : Math.min(allele.threshold, call.threshold);
        }
    }
    for (const row of readDataset(data.haplotypes, ['subject', 'gene', 'anchor', 'alleles', 'state',
        'ambiguous', 'reads', 'confidence'])) {
        row.ambiguous = isTrue(row.ambiguous);
        subjectNamed(row.subject).haplotype.push(row);
    }
    markNovel(alleles, novelTable, data.namedNovel);
    applyClusters(alleles, data.asc);
    linkTwins(alleles.values());
    return {
        subjects: [...subjects.values()].sort((a, b) => naturalOrder(a.name, b.name)),
        alleles: [...alleles.values()],
        clusters: listClusters(alleles.values()),
    };
}

// true, false, or null if undecided: in_genotype as genocall would give it now.
function inGenotype(call) {
    const { threshold } = call.allele;
    if (call.frequency === null || call.threshold === null || call.threshold === threshold) {
        return call.inGenotype === '' ? null : isTrue(call.inGenotype);
    }
    if (call.frequency < threshold) {
        return false;
    }
    if (['ambiguous', 'too_few_reads'].includes(call.evidence)) {
        return null;
    }
    return ['supported', ''].includes(call.evidence);
}

// 'carried', 'absent', 'undecided', or 'ambiguous' if the subject has this allele or another that
// the reads cannot tell from it.
function verdictOf(call) {
    const carried = inGenotype(call);
    if (carried) {
        return call.identicalTo ? 'ambiguous' : 'carried';
    }
    return carried === null ? 'undecided' : 'absent';
}

function countCalls(calls, verdict) {
    return calls.filter(call => verdictOf(call) === verdict).length;
}

function setThreshold(allele, threshold) {
    for (const twin of allele.twins) {
        twin.threshold = threshold;
    }
}

function isEdited(allele) {
    return allele.threshold !== allele.given;
}

// The table that genocall --thresholds reads.
function thresholdRows(cohort) {
    return [['allele', 'threshold'], ...cohort.alleles
        .filter(allele => allele.threshold !== null)
        .sort((a, b) => naturalOrder(a.name, b.name))
        .map(allele => [allele.name, allele.threshold])];
}

// How a gapped sequence differs from another, by IMGT column: ['G234T', 'starts at 46'].
function differences(reference, sequence) {
    const span = text => [text.search(/[ACGT]/), text.search(/[ACGT][^ACGT]*$/)];
    const [start, end] = span(sequence);
    const [referenceStart, referenceEnd] = span(reference);
    const found = [];
    for (let i = Math.max(start, referenceStart); i <= Math.min(end, referenceEnd); i++) {
        if (sequence[i] !== reference[i] && sequence[i] !== 'N' && reference[i] !== 'N') {
            found.push(`${reference[i]}${i + 1}${sequence[i]}`.replace('.', '-'));
        }
    }
    if (start !== referenceStart) {
        found.push(`starts at ${start + 1}`);
    }
    if (end !== referenceEnd) {
        found.push(`ends at ${end + 1}`);
    }
    return found;
}
