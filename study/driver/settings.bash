# The study's settings: their defaults, then study.conf, then the command line.
# shellcheck disable=SC2034 # the other parts of the driver read what this one sets

# Each of these settings holds further options for the filter of its name.
FILTERS=(PAIRMERGE READTRIM UMICONSENSUS VDJALIGN NOVELCALL GENOCALL HAPLOCALL CLONECALL
    CLONECONSENSUS CLONETREE CLONEDIVERSITY CLONEOVERLAP KMERCOUNT DREFINE GENEUSAGE MUTSITES
    SHMTRAIN MUTCOUNT SELPDF SELSITES PDFTEST ASCNAME)

declare -A setting=([SHEET]='' [SUBJECT]='' [OUT]=results [GERMLINE]='' [CELLS]='' [BY]=''
    [KEEP]='' [FORMAT]=svg [THREADS]=2 [SHARD_BYTES]=200000000 [SLURM]='' [SRUN]='' [STEPS]=''
    [GERMLINE_READS]='' [TREES]=30000)
for name in "${FILTERS[@]}"; do
    setting[$name]=
done

reads=()          # folders and files named in place of a sheet
make_arguments=() # make's options and targets
dry_run=
srun=

# assign WHERE TEXT, where TEXT is NAME=VALUE, or one of make's other assignments.
assign() {
    [[ $2 =~ ^[[:space:]]*([A-Za-z0-9_-]+)[[:space:]]*(:*|[+?])=[[:space:]]*(.*)$ ]] ||
        refuse "$1$2 is not a setting; write NAME=VALUE"
    local name=${BASH_REMATCH[1]^^} operator=${BASH_REMATCH[2]} value=${BASH_REMATCH[3]}
    name=${name//-/_}
    [[ -v setting[$name] ]] ||
        refuse "$1there is no setting ${BASH_REMATCH[1]}; 'man igsieve-study' lists them"
    value=${value%"${value##*[![:space:]]}"}
    # Quotes around the whole value go, unless they keep one option with its value together.
    if [[ $value != ?--*=* && $value =~ ^(\"([^\"]*)\"|\'([^\']*)\')$ ]]; then
        value=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
    fi
    [[ $operator != + || -z ${setting[$name]} ]] || value="${setting[$name]} $value"
    setting[$name]=$value
}

# A # starts a comment, unless a backslash stands before it. A backslash at the end joins two lines.
read_conf() {
    local line text='' number=0
    while IFS= read -r line; do
        number=$((number + 1))
        text+=$line
        if [[ $text == *\\ ]]; then
            text="${text%\\} "
            continue
        fi
        text=${text//\\#/$'\1'}
        text=${text%%#*}
        [[ ! $text =~ [^[:space:]] ]] || assign "study.conf:$number: " "${text//$'\1'/#}"
        text=
    done < <(sed '1s/^\xef\xbb\xbf//; s/\r$//; s/\r/\n/g; s/\xc2\xa0/ /g' study.conf && printf '\n\n')
}

# A word is a setting, one of make's options, or else a result to make or reads to take.
read_settings() {
    local word words=()
    [ ! -e study.conf ] || read_conf
    while (($#)); do
        case $1 in
        -[Cf]* | --directory* | --file* | --makefile*)
            refuse "make's option $1 is not for the study; change folder first, or use STEPS" ;;
        -[oWI] | --old-file | --assume-old | --what-if | --new-file | --assume-new)
            make_arguments+=("$1" "${2:-}")
            (($# == 1)) || shift
            ;;
        -*)
            [[ ! $1 =~ ^(-[bBdeikLpqrRsSw]*[nq]|--(dry|just|recon|question)) ]] || dry_run=yes
            make_arguments+=("$1")
            [[ ! $1 =~ ^(-[a-z]*[jl]|--jobs|--load-average)$ || ! ${2:-} =~ ^[0-9.]+$ ]] ||
                { shift && make_arguments+=("$1"); }
            ;;
        *=*) if [ -e "$1" ]; then words+=("$1"); else assign '' "$1"; fi ;;
        *) words+=("$1") ;;
        esac
        shift
    done
    check_out
    for word in "${words[@]}"; do
        if [ "$word" = all ]; then
            make_arguments+=(all)
        elif is_result "$word"; then
            make_arguments+=("$(realpath -m -s --relative-to=. -- "$word")")
        else
            reads+=("$word")
        fi
    done
}

# OUT is spelt as make spells its targets, with no ./ before and no / after.
check_out() {
    [[ ! ${setting[OUT]} =~ ^~/ ]] || setting[OUT]=$HOME/${setting[OUT]:2}
    [ -z "${setting[OUT]}" ] || setting[OUT]=$(realpath -m -s --relative-to=. -- "${setting[OUT]}")
    [[ ${setting[OUT]} =~ ^[A-Za-z0-9_./][A-Za-z0-9_./+-]*$ && ! ${setting[OUT]} -ef . ]] ||
        refuse 'OUT must be a folder of its own, with a path of letters, digits and _ . + - /'
    work=${setting[OUT]}/work
    local own=(tables figures models germlines rearrangements logs work book.html)
    mapfile -t own_paths < <(realpath -m -- "${own[@]/#/${setting[OUT]}/}")
}

# is_result PATH: whether it is, or leads to, something that the study writes.
is_result() {
    local path own
    while IFS= read -r path; do
        for own in "${own_paths[@]}"; do
            [[ $path/ != "$own"/* ]] || return 0
        done
    done < <(realpath -m -- "$1" && realpath -m -s -- "$1")
    return 1
}

protect() {
    ! is_result "$1" ||
        refuse "$1 is a result that this run may rewrite; copy it, and name the copy"
}

# GERMLINE is one path, whatever its letters, or else several paths, patterns or built-in species.
find_germline() {
    local set sets=("${setting[GERMLINE]}")
    # shellcheck disable=SC2206 # split and matched on purpose
    [ -e "${setting[GERMLINE]}" ] || sets=(${setting[GERMLINE]})
    germline=()
    for set in "${sets[@]}"; do
        [[ -f $set || $set == species=* ]] || germset -q -g "$set" &>/dev/null ||
            refuse "GERMLINE: $set is not a file, nor a built-in species"
        germline+=(-g "$set")
    done
}

check_own_steps() {
    local script
    for script in "$STUDY"/steps/*; do
        [ ! -f "${setting[STEPS]}/${script##*/}" ] || return 0
    done
    refuse "STEPS: ${setting[STEPS]} is no folder with a script named as one in $STUDY/steps"
}

check_settings() {
    local name
    if ((${#reads[@]})); then
        [ -z "${setting[SHEET]}" ] ||
            refuse "${reads[0]} is not a result in ${setting[OUT]}; give reads or SHEET, not both"
    else
        [ -n "${setting[SHEET]}" ] ||
            refuse 'name a folder of reads, or a sample sheet as in SHEET=samples.csv'
        [ -z "${setting[SUBJECT]}" ] || refuse 'SUBJECT is for reads without a sheet; leave it out'
    fi
    setting[FORMAT]=${setting[FORMAT],,}
    [[ ${setting[FORMAT]} =~ ^(svg|pdf|png)$ ]] || refuse 'FORMAT must be svg, pdf or png'
    setting[KEEP]=${setting[KEEP]//, /,}
    [[ ${setting[KEEP]} =~ ^([A-Za-z0-9_]+(,[A-Za-z0-9_]+)*)?$ ]] ||
        refuse 'KEEP must be column names of letters, digits and _, joined by commas'
    for name in THREADS SHARD_BYTES; do
        [[ ${setting[$name]} =~ ^[1-9][0-9]{0,14}$ ]] || refuse "$name must be a number from 1"
    done
    for name in GERMLINE_READS TREES; do
        [[ ${setting[$name]} =~ ^(0|[1-9][0-9]{0,14})?$ ]] || refuse "$name must be a number from 0"
    done
    case ${setting[SLURM],,} in
    yes | y | true | on | 1) srun="srun ${setting[SRUN]}" ;;
    no | n | false | off | 0 | '') ;;
    *) refuse 'SLURM must be yes or no' ;;
    esac
    [ -z "${setting[STEPS]}" ] || check_own_steps
    find_germline
}
