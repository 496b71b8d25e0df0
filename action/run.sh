#!/usr/bin/env bash
# Runs the binary, which writes the summary, the annotations and the outputs.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# An empty input leaves a REGATE_* variable of the job as it is.
for name in REPORT POLICY CONFIG AUDIT SIGNING_KEY DRY_RUN FAIL_ON_HOLD CHECK_RUN_ID; do
  input=WITH_$name
  if [[ -n ${!input:-} ]]; then
    export "REGATE_$name=${!input}"
  fi
done

read -ra words <<<"${WITH_COMMAND//$'\n'/ }"
echo "$bin" >>"$GITHUB_PATH"
code=0
"$bin/$binary" "${words[@]:-run}" || code=$?

# After any other code, such as a crash's or a wrong input's, nothing has seen to the status.
case $code in
  0 | 1 | 3 | 4) output finished true ;;
esac
exit "$code"
