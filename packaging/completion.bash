# Bash completion for toposcope. Commands and options come from its own --help, so they cannot fall behind.
_toposcope() {
    local word=${COMP_WORDS[COMP_CWORD]} commands command="" choices=""
    commands=$("$1" --help | sed -n 's/^  toposcope \([a-z]*\) .*/\1/p' | tr '\n' ' ')
    [[ $COMP_CWORD -gt 1 && " $commands" == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}

    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --kind) choices="histogram threads map code machine timeline runs budget splits change" ;;
    --order) choices="report value cpu" ;;
    --colour-by) choices="time efficiency" ;;
    --theme) choices="light dark" ;;
    --scaling) choices="strong weak" ;;
    --metric) choices="active_time useful_time waiting_time elapsed_time activity_ratio mpi_time omp_time" ;;
    *)
        if [[ $word == -* ]]; then
            choices=$("$1" ${command:+"$command"} --help | sed -n 's/^  \(-[a-z], \)\?\(--[a-z-]*\).*/\2/p')
        elif ((COMP_CWORD == 1)); then
            choices=$commands
            compopt -o plusdirs 2>/dev/null
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _toposcope toposcope
