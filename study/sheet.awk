# Checks a sample sheet that airrcat has cleaned. For each row it writes subject, sample and file,
# and then the name and value of each further column that is in BY and not empty.

function refuse(reason) {
    print ENVIRON["SHEET"] ": " (NR > 1 ? "row " (NR - 1) ": " : "") reason >"/dev/stderr"
    refused = 1
    exit 1
}

# "Sample ID" is sample_id.
function plain(column) {
    gsub(/ /, "_", column)
    return tolower(column)
}

function find(names,    choices, n, i) {
    n = split(names, choices, " ")
    for (i = 1; i <= n; i++)
        if (choices[i] in at)
            return at[choices[i]]
    refuse("no column " choices[1] "; the sheet needs file, sample and subject")
}

function is_missing(text) {
    return text == "" || text == "NA"
}

# Names are written into tables, and must read back as the same text there and in a spreadsheet.
function check(what, text) {
    if (text ~ /^"/)
        refuse("the " what " " text " starts with a quote, which a table would lose; rename it")
    if (text ~ /^[=@]/ || text ~ /^[-+].*[(|!]/)
        refuse("a spreadsheet would take the " what " " text " for a formula; rename it")
    if (text ~ /[\001-\037\177]/)
        refuse("the " what " has a control character; retype it")
}

function check_name(what, text) {
    if (is_missing(text))
        refuse("the " what " is empty or NA; every row needs one")
    check(what, text)
}

function choose_factors(    wanted, n, i) {
    n = split(ENVIRON["BY"], wanted, / *, */)
    for (i = 1; i <= n; i++) {
        if (!(plain(wanted[i]) in at))
            refuse("no column " wanted[i] "; check BY")
        is_factor[at[plain(wanted[i])]] = 1
    }
    for (i = 1; i <= NF; i++) {
        if (n == 0 && i != FILE && i != SAMPLE && i != SUBJECT)
            is_factor[i] = 1
        if (i in is_factor)
            check("column name", name[i] = $i)
    }
}

BEGIN { FS = "\t" }

NR == 1 {
    for (i = 1; i <= NF; i++)
        at[plain($i)] = i
    FILE = find("file filename file_name")
    SAMPLE = find("sample sample_id")
    SUBJECT = find("subject subject_id")
    choose_factors()
    next
}

{
    if ($FILE == "")
        refuse("the file is empty or NA; every row needs one")
    check_name("sample", $SAMPLE)
    check_name("subject", $SUBJECT)
    levels = ""
    for (i = 1; i <= NF; i++)
        if (i in is_factor && !is_missing($i)) {
            check(name[i], $i)
            levels = levels "\t" name[i] "\t" $i
        }
    if (($SUBJECT, $SAMPLE) in known && known[$SUBJECT, $SAMPLE] != levels)
        refuse("the rows of sample " $SAMPLE " differ in a further column; make them agree, or " \
               "leave it out of BY")
    known[$SUBJECT, $SAMPLE] = levels
    print $SUBJECT "\t" $SAMPLE "\t" $FILE levels
}

END {
    if (!refused && NR == 1)
        refuse("it lists no file")
}
