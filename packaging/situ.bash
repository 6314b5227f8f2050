# Completion for situ. It reads the commands and options from --help, so it fits the version that is installed.
_situ() {
    local word=$2 before=$3 words
    if ((COMP_CWORD == 1)) || [[ $before == help ]]; then
        words="$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [[ $before == --from && ${COMP_WORDS[1]} == new ]]; then
        words=$("$1" new 2>/dev/null | cut -d ' ' -f 1)
    elif [[ $before == --by && ${COMP_WORDS[1]} == export ]]; then
        words="mean total min max last"
    elif [[ $before == --format ]]; then
        case ${COMP_WORDS[1]} in
            explain) words="text json" ;;
            runs) words="text csv" ;;
            *) words="table csv" ;;
        esac
    elif [[ $before == --method ]]; then
        [[ ${COMP_WORDS[1]} == sample ]] && words="latin random" || words="sobol morris"
    fi
    # With nothing to offer, bash goes on to the names of files.
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}
complete -o default -F _situ situ
