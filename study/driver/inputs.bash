# From the sheet, or from folders of reads, to the study's samples. Each stage writes a table:
#
#   airrcat | sheet.awk     a row for each file that the sheet names
#   describe_files          what each file holds; a row for each subject and sample within it
#   samples.awk             mates put together; names checked; the columns that group the samples
#
# shellcheck disable=SC2034,SC2154 # the driver's parts share their variables

US=$'\x1f' # parts the cells for bash, whose `read` would take two tabs for one
declare -A probed # what files hold, for the next run
declare -A checksum # of each name, by x and the name, which may be empty

# driver_awk PROGRAM...
driver_awk() {
    local program programs=()
    for program in messages.awk mates.awk "$@"; do
        programs+=(-f "$STUDY/driver/$program")
    done
    awk -f "$STUDY/awk/table.awk" "${programs[@]}"
}

# identify TEXT: sets id to the text if it is plain, and else to a plain form with a checksum.
identify() {
    id=$1
    [[ ! $id =~ ^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$ ]] || return 0
    [ -n "${checksum[x$1]:-}" ] || checksum[x$1]=$(sha256sum <<<"$1")
    id=${1##*/}
    id=${id//[^A-Za-z0-9]/_}
    id=${id:0:40}+${checksum[x$1]:0:12}
}

# probe FILE: a line of its kind, its first read's name and bases, and its columns; then a line
# for each subject and sample that it names. A broken file is left for its step to report.
probe() {
    if ((bytes < 1000)) && [[ ! $(gzip -cdf <"$1" 2>&1 | tr -d '\0') =~ [^[:space:]] ]]; then
        echo "empty$US$US$US"
        return
    fi
    local facts
    facts=$({ airrcat -q -t 1 -- "$1" 2>/dev/null || true; } | head -n 200 | driver_awk probe.awk)
    echo "$facts"
    [[ ${facts##*"$US"}, =~ (^|,)(subject|sample)(_id)?, ]] || return 0
    airrcat -q --count -c 'subject_id?,subject?,sample_id?,sample?' -- "$1" 2>/dev/null |
        awk -f "$STUDY/awk/table.awk" -f "$STUDY/awk/owner.awk" -v list="$US" || true
}

# describe PATH: sets id, inode and stamp; and from what probe says, now or in an earlier run, facts
# to its first line, and owners to the others as one cell: \x1e SUBJECT \x1d SAMPLE for each.
describe() {
    [[ -f $1 && -r $1 ]] ||
        refuse "$sheet: cannot read the file $1; paths start from the sheet's folder"
    protect "$1"
    local time
    read -r bytes time inode < <(stat -L -c '%s %.9Y %d:%i' -- "$1")
    stamp="$bytes $time"
    identify "$1"
    facts=${probed[$id]:-}
    [[ -n $facts || ! -e $work/inputs/$id/contents ]] || facts=$(<"$work/inputs/$id/contents")
    [[ $facts == "$STUDY_VERSION $stamp"$'\n'* ]] || facts="$STUDY_VERSION $stamp"$'\n'$(probe "$1")
    probed[$id]=$facts
    facts=${facts#*$'\n'}
    owners=${facts#"${facts%%$'\n'*}"}
    owners=${owners//$US/$'\x1d'}
    owners=${owners//$'\n'/$'\x1e'}
    facts=${facts%%$'\n'*}
}

# cell_ranger_files FOLDER: the contigs of the cells, in it or below; or else those of all barcodes.
cell_ranger_files() {
    local which found=
    for which in filtered all; do
        [ -n "$found" ] || found=$(find -L "$1" -maxdepth 5 -type f -regextype posix-extended \
            -regex ".*${which}_contig(\.fasta|_annotations\.csv)(\.gz)?")
    done
    printf '%s' "${found:+$found$'\n'}" | sort
}

# is_listed FILE: whether the sheet names this very file. Every sample's contigs have one name.
is_listed() {
    local name
    while IFS=$US read -r _ _ name _; do
        [[ $name == /* ]] || name=$sheet_folder/$name
        [[ ! $name -ef $1 ]] || return 0
    done < <(grep -F -- "${1##*/}" <<<"${listed//$'\t'/$US}")
    return 1
}

# A row of the sheet may name Cell Ranger's folder, or its table of contigs without their bases.
# Sets paths to the files that it stands for.
find_files() {
    local path=$1 fasta samples
    [[ $path == /* ]] || path=$sheet_folder/$path
    [[ $path == [/.]* ]] || path=./$path
    paths=("$path")
    if [ -d "$path" ]; then
        mapfile -t paths < <(cell_ranger_files "${path%/}")
        ((${#paths[@]})) || refuse "$sheet: the folder $path has no filtered_contig.fasta"
        samples=$(printf '%s\n' "${paths[@]}" | sed -E 's,(/vdj_[a-z_]*)?/[^/]*$,,' | sort -u)
        [[ $samples != *$'\n'* ]] ||
            refuse "$sheet: the folder $path holds several samples; give each its own row"
    elif [[ $path =~ ^(.*contig)_annotations\.csv(\.gz)?$ ]]; then
        for fasta in "${BASH_REMATCH[1]}".fasta{,.gz}; do
            [ ! -f "$fasta" ] || is_listed "$fasta" || paths=("$fasta" "$path")
        done
    fi
}

# Sets files to the table that samples.awk reads.
describe_files() {
    local row role name rest path
    files=
    while IFS=$US read -r row role name rest; do
        if [ "$row" = row ]; then
            files+="row${US}role${US}path${US}id${US}stamp${US}inode${US}owners${US}kind${US}first"
            files+="${US}bases${US}columns$US$rest"$'\n'
            continue
        fi
        find_files "$name"
        for path in "${paths[@]}"; do
            describe "$path"
            files+="$row$US$role$US$path$US$id$US$stamp$US$inode$US$owners"
            files+="$US$facts$US$rest"$'\n'
        done
    done <<<"${listed//$'\t'/$US}"
}

# The files of reads in a folder: Cell Ranger's, or else FASTQ, or else FASTA and tables.
reads_in() {
    local found pattern out
    out=$(realpath -m -s -- "${setting[OUT]}")
    found=$(cell_ranger_files "$1")
    for pattern in 'fastq|fq' 'fasta|fa|fna|tsv|csv|tab|txt'; do
        [ -n "$found" ] || found=$(find -L "$1" -maxdepth 3 -path "$out" -prune -o -type f \
            -regextype posix-extended -iregex ".*/[^./][^/]*\.($pattern)(\.gz)?" -print)
    done
    printf '%s' "${found:+$found$'\n'}" | sort
}

# Sets first_sheet to a sheet for the reads named, with whole paths.
write_first_sheet() {
    local name path kind first found=$'path\tkind\tfirst\towners\n' list
    for name in "${reads[@]}"; do
        [ -e "$name" ] ||
            refuse "$name is no file or folder of reads, and no result in ${setting[OUT]}"
        name=$(realpath -s -- "$name")
        if [ -d "$name" ]; then mapfile -t list < <(reads_in "$name"); else list=("$name"); fi
        for path in "${list[@]}"; do
            describe "$path"
            IFS=$US read -r kind first _ <<<"$facts"
            found+=$path$'\t'$kind$'\t'$first$'\t'$owners$'\n'
        done
    done
    first_sheet=$(SHEET=${reads[0]} SUBJECT=${setting[SUBJECT]} \
        driver_awk first-sheet.awk <<<"${found%$'\n'}") || exit 2
}

# Sets sheet_text. A first sheet that the user has edited since is theirs, and is used as it stands.
choose_sheet() {
    sheet=${setting[SHEET]} first_sheet=
    if [ -z "$sheet" ]; then
        sheet=${setting[OUT]}/sheet.tsv
        write_first_sheet
        if [ ! -e "$sheet" ] || cmp -s "$sheet" "$work/first_sheet.tsv"; then
            sheet_text=$first_sheet
            return
        fi
        cmp -s - "$work/first_sheet.tsv" <<<"$first_sheet" ||
            refuse "you edited $sheet for other reads; give it as SHEET, or delete it for a new one"
        say "using $sheet as you edited it"
        first_sheet=
    fi
    [ -e "$sheet" ] || refuse "SHEET: there is no file $sheet"
    [ ! -d "$sheet" ] || refuse "SHEET: $sheet is a folder; for its reads, leave out SHEET="
    protect "$sheet"
    sheet_text=$(airrcat -q -- "$sheet" 2>&1) || refuse "${sheet_text#airrcat: }"
}

# Sets study to the lines of samples.awk.
read_study() {
    local cell_columns=
    choose_sheet
    sheet_folder=$(dirname -- "$sheet")
    iconv -f UTF-8 -t UTF-8 <<<"$sheet_text" &>/dev/null ||
        refuse "$sheet: the text is not UTF-8; save it as \"CSV UTF-8\""
    if [ -n "${setting[CELLS]}" ]; then
        [ -f "${setting[CELLS]}" ] || refuse "CELLS: there is no file ${setting[CELLS]}"
        cell_columns=$({ airrcat -q -- "${setting[CELLS]}" || true; } | head -n 1)
        [ -n "$cell_columns" ] || exit 2
    fi
    listed=$(SHEET=$sheet driver_awk sheet.awk <<<"$sheet_text") || exit 2
    describe_files
    files=${files%$'\n'}
    study=$(SHEET=$sheet BY=${setting[BY]} CELL_COLUMNS=$cell_columns \
        driver_awk factors.awk samples.awk <<<"${files//$US/$'\t'}" | sort) || exit 2
    [[ -z ${setting[CELLS]} || $'\n'$study == *$'\n'cells$'\t'* ]] ||
        refuse "CELLS describes cells, but no file of $sheet has a cell_id or Cell Ranger's names"
}
