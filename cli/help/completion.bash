# Completes warpfit's command line. `warpfit --bash-completion` puts _warpfit_words before this.
_warpfit() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} list=
    if ((COMP_CWORD == 1)); then
        list=commands
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        list=
    elif [[ $previous == --* && $(_warpfit_words "$command$previous") ]]; then
        list=$(_warpfit_words "$command$previous")
        [[ $list == keys ]] && compopt -o nospace 2>/dev/null
    elif [[ $current == -* ]]; then
        list=$command-options
    elif ((COMP_CWORD == 2)); then
        list=$command
    elif [[ $command == config && $previous != -* ]]; then
        list=gpus
    fi
    mapfile -t COMPREPLY < <(compgen -W "$(_warpfit_words "$list")" -- "$current")
}

complete -o default -F _warpfit warpfit
