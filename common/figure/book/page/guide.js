// Where each figure and table belongs, and how to read it. A figure is known by the kind that
// repplot wrote into it, and a table by its columns. Any other goes on the first page.
/* global accountingViews, hasColumns, numberOf, readTable */
/* exported CHAPTERS, SIGMA, SIGNIFICANT, comparisonOf, readExhibits */
'use strict';

const CHAPTERS = {
    reads: 'Reads',
    selection: 'Selection',
    repertoire: 'Repertoire',
    genes: 'Genes',
};

const SIGNIFICANT = 0.05; // false discovery rate

const SIGMA = 'Selection strength, sigma (Σ), is 0 where amino acids changed as often as ' +
    'mutation alone predicts. Above 0, changes were favoured, as antigen may do in the CDRs. ' +
    'Below 0, cells with changes were removed, as is usual in the framework (FWR).';

// In the order of their chapters' pages: [chapter, how to read it].
const FIGURES = {
    interval: ['selection', 'Each mark is a strength, and its line the 95% interval. Right of ' +
        'the dashed line amino-acid changes were favoured, and left of it removed. A line that ' +
        'crosses 0 does not show selection, and a pale one is too wide to say anything.'],
    position: ['selection', 'Each dot is the strength at one codon, drawn toward its region\'s ' +
        '(black) where mutations are few. Above 0 changes were favoured there, and below 0 ' +
        'removed. Trust only the filled dots.'],
    density: ['selection', 'Each curve shows which strengths fit the data: the CDR above the ' +
        'axis, and the framework mirrored below. Right of 0 changes were favoured, and left of ' +
        'it removed. A narrow curve is a sure one.'],
    mutation: ['repertoire', 'How far the V genes are from their germline. The dot is the ' +
        'median, the box holds half of the sequences, and the line nine tenths. Naive cells lie ' +
        'at 0, and switched memory cells mostly at 3 to 10%.'],
    isotype: ['repertoire', 'Each bar divides a sample\'s heavy chains, whose number is n. ' +
        '“(none)” means that the read does not tell. Primers, sorting and the RNA of plasma ' +
        'cells all shift these shares.'],
    diversity: ['repertoire', 'The number of equally large clones that would be as diverse as ' +
        'the sample, with its 95% band. At q = 0 all clones count alike, and from q = 2 mostly ' +
        'the large ones, so a steep fall means that a few clones dominate. All samples are ' +
        'cut to one depth, which no curve can pass.'],
    abundance: ['repertoire', 'Clones from the largest to the smallest, on logarithmic axes. A ' +
        'curve that starts high has expanded clones. Its last step is the clones seen once, ' +
        'whose share is lowered to allow for those never seen.'],
    clones: ['repertoire', 'Each row is one of a subject\'s largest clones, and each cell its ' +
        'percentage of a sample. Read along a row to see it grow or shrink. A 0 means that it ' +
        'was not seen.'],
    overlap: ['repertoire', 'Each cell is a pair of samples. Its colour runs from no overlap ' +
        '(grey) to the same clones in the same shares (1), and its number counts what both have.'],
    tree: ['repertoire', 'Each tree runs from the germline at the left, and a branch is as long ' +
        'as its mutations. A dot is an observed sequence, larger if it is abundant. A fork ' +
        'without a dot is an inferred ancestor. A comb of one-step tips may be read errors.'],
    length: ['repertoire', 'The share of CDR3s with each length. A varied repertoire gives a ' +
        'smooth bell, and a spike points to a few large clones or to a short read.'],
    distance: ['repertoire', 'How far each junction is from the most like it. Relatives lie ' +
        'left of the dashed threshold and unrelated sequences right, so it should stand in a ' +
        'valley. Light chains often show no valley.'],
    map: ['repertoire', 'Points that lie close together are alike. The distances between far ' +
        'groups, and the axes themselves, mean nothing.'],
    usage: ['genes', 'The darker a cell, the more its sample uses that gene, among those of its ' +
        'locus. A gene that one subject never uses may be deleted; one that none uses may be ' +
        'missed by the primers.'],
    genotype: ['genes', 'A tile for each allele that a subject carries, with its number, or a ' +
        'letter that the margin explains. An open tile may be another allele with the same ' +
        'sequence, and “?” is undecided. A blank gene was not shown by the reads.'],
    haplotype: ['genes', 'Two columns for each subject, one for each chromosome. “×” is a gene ' +
        'deleted from that chromosome, and “?” has too few reads. An open tile may be another ' +
        'allele, perhaps of another gene.'],
    threshold: ['genes', 'Each mark is one subject\'s share of reads with that allele. To be in ' +
        'the genotype it must lie right of the black threshold, and be more than errors from a ' +
        'commoner allele.'],
    dposition: ['genes', 'The D genes found in the CDR3s themselves, each with the nearest known ' +
        'allele. A true D gene lies near the middle. One at an end is likely part of a V or J.'],
    dendrogram: ['genes', 'Alleles that join near the rim are alike. Those under one outer arc ' +
        'are a cluster, whose genes the reads can hardly tell apart.'],
    mutability: ['genes', 'How readily each base mutates, by the model. Tall bars are hot spots, ' +
        'which gather in the CDRs.'],
    logo: ['genes', 'The taller a letter, the more that base matters at its position.'],
};

// [chapter, name, remark]: added for a figure or table of that chapter which shows such a name.
const REMARKS = [
    ['selection', /\btrunk\b/, 'The trunk runs from the germline to a clone\'s common ancestor. ' +
        'Inner branches and tips came later, and tips also hold the mutations that have not yet ' +
        'been weeded out.'],
    ['selection', /\bout_of_frame\b/, 'Out-of-frame rearrangements make no protein, so their ' +
        'true strength is 0. They are the control: trust a result as far as it differs from ' +
        'them. A read error in the junction can put a selected read among them.'],
    ['genes', /\b(IG[HKL]|TR[ABDG])[VDJ]\d*-[A-Z2-7]{6}\b/, 'A gene with a six-letter name was ' +
        'found in the reads, and is named by its sequence. Alleles of one true gene may stand ' +
        'under several such names, so a gap does not show a deletion.'],
];

// Of a row of pdftest. Groups may be named by numbers, which the quotes tell from strengths.
function comparisonOf({ group1, group2, difference, fdr }) {
    const [higher, lower] = difference < 0 ? [group2, group1] : [group1, group2];
    return numberOf(fdr) < SIGNIFICANT
        ? `Σ is higher in “${higher}” than in “${lower}”, by ${Math.abs(difference).toFixed(2)}`
        : 'no difference is shown';
}

// `views` of a table gives the [{header, rows, total}] to show in its place.
function only(wanted, shown = () => true) {
    return table => {
        const header = table.header.filter((name, i) => wanted(name, i, table.header));
        const rows = table.records.filter(shown).map(record => header.map(name => record[name]));
        return [{ header, rows }];
    };
}

function withComparisons(table) {
    const [{ header, rows }] = only(name => name !== 'log10_p')(table);
    return [{
        header: [...header, 'in words'],
        rows: rows.map((row, i) => [...row, comparisonOf(table.records[i])]),
    }];
}

// The first whose columns a table has is its kind. Those without a chapter open the first page.
const TABLES = {
    notices: { columns: 'name message' },
    report: { columns: 'program kind name value' },
    samples: {
        columns: 'reads annotated_reads',
        chapter: 'reads',
        reading: 'What each sample began with, and what came of it.',
    },
    accounting: {
        columns: 'step reason lost remaining',
        chapter: 'reads',
        reading: 'Every read, by the step that removed it and by sample. Steps that removed ' +
            'none are left out. Copies of one molecule, and clones that one analysis cannot ' +
            'use, do not count as lost.',
        views: accountingViews,
    },
    skipped: { columns: 'subject step reason' },
    quality: {
        columns: 'mutation_frequency v_coverage',
        chapter: 'reads',
        reading: 'Shares from 0 to 1: of V bases that are mutated, of reads without a mutation, ' +
            'of the V gene that is read, and of reads that are PCR chimeras.',
    },
    fit: {
        columns: 'v_alleles reads_explained',
        chapter: 'reads',
        reading: 'The V alleles found in each subject, and the share of its reads that are of ' +
            'those alleles.',
    },
    provenance: {
        columns: 'item value',
        chapter: 'reads',
        reading: 'The programs, germline set, settings and files behind this book.',
    },
    tests: {
        columns: 'region group1 group2 difference fdr',
        chapter: 'selection',
        reading: 'The difference is group1\'s strength less group2\'s. A negative one says that ' +
            'group2 is the higher, and not that either is below 0. Trust those with a false ' +
            'discovery rate (fdr) under 0.05.',
        views: withComparisons,
    },
    strengths: {
        columns: 'region pooled_sigma pooled_ci_lower pooled_ci_upper',
        chapter: 'selection',
        reading: 'Each strength with its 95% interval. The saved table has the other columns too.',
        views: only((name, i, header) => i <= header.indexOf('region') ||
            /^(sequences|subjects|pooled_(sigma|ci_lower|ci_upper))$/.test(name)),
    },
    mutations: {
        columns: 'isotype median p95',
        chapter: 'repertoire',
        reading: 'The share of V bases that are mutated: its mean and percentiles.',
    },
    isotypes: {
        columns: 'isotype count frequency',
        chapter: 'repertoire',
        reading: 'Each isotype\'s count, and its share of the sample.',
    },
    diversity: {
        columns: 'q d d_lower d_upper',
        chapter: 'repertoire',
        reading: 'The effective number of clones, d, at a common depth: richness at q = 0, ' +
            'Shannon\'s at 1 and Simpson\'s at 2. The saved table has every q.',
        views: only(() => true, record => [0, 1, 2].includes(numberOf(record.q))),
    },
    clones: {
        columns: 'clone_id rank frequency',
        chapter: 'repertoire',
        reading: 'Each subject\'s largest clones, with their share of each sample.',
    },
    overlap: {
        columns: 'group1 group2 shared morisita_horn',
        chapter: 'repertoire',
        reading: 'Jaccard\'s index counts every clone alike, and Morisita-Horn\'s weighs each by ' +
            'its size. Both run from 0 to 1.',
    },
};

// `shows` tells if the exhibit has a name. Selection on branches, and its control, follow the plain
// results of their kind.
function explained(chapter, reading, order, shows) {
    const remarks = REMARKS.filter(([own, name]) => own === chapter && shows(name))
        .map(([, , remark]) => remark);
    const later = chapter === 'selection' && remarks.length > 0;
    return { chapter, reading: [reading, ...remarks].join(' '), order: order + (later ? 0.5 : 0) };
}

function figureExhibit({ file, source = '' }) {
    const svg = source.startsWith('data:image/svg') ? atob(source.split(',')[1]) : '';
    const kinds = Object.keys(FIGURES);
    const order = kinds.findIndex(kind => svg.includes(`<title>repplot_${kind}</title>`));
    const [chapter, reading] = FIGURES[kinds[order]] || ['summary', ''];
    const shows = name => name.test(svg);
    return { file, source, kind: kinds[order], ...explained(chapter, reading, order, shows) };
}

// Of a table that was cut short, any summary would be wrong.
function tableExhibit(given) {
    const table = readTable(given);
    const kinds = table.rows.length === table.total ? Object.keys(TABLES) : [];
    const order = kinds.findIndex(kind => hasColumns(table, TABLES[kind].columns));
    const { chapter, reading = '', views = () => [{ header: table.header, rows: table.rows }] } =
        TABLES[kinds[order]] || { chapter: 'summary' };
    const shows = name => table.rows.some(row => row.some(cell => name.test(cell)));
    return {
        file: table.file,
        table,
        kind: kinds[order],
        views: table.total ? views(table) : [],
        ...explained(chapter, reading, Object.keys(FIGURES).length + order, shows),
    };
}

// '2_read_accounting.tsv.gz' gives 'Read accounting'.
function captionOf(file) {
    const words = file.replace(/\.[a-z]+(\.gz)?$/i, '').replace(/^\d+[-_](?=\D)/, '')
        .replace(/_/g, ' ');
    return words.charAt(0).toUpperCase() + words.slice(1);
}

// Each has a `name` of its own for its address: its file's, numbered if that comes again.
function readExhibits(data) {
    const exhibits = [...data.figures.map(figureExhibit), ...data.tables.map(tableExhibit)];
    exhibits.forEach((exhibit, i) => {
        const earlier = exhibits.slice(0, i).filter(other => other.file === exhibit.file).length;
        exhibit.name = exhibit.file + (earlier ? `-${earlier + 1}` : '');
        exhibit.caption = captionOf(exhibit.file);
    });
    return exhibits.sort((a, b) => a.order - b.order);
}
