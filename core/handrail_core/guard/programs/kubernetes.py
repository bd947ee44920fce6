"""`kubectl`. What a controller cannot make again is taken to hold real data."""

import re

from handrail_core.guard.bash.shell import Away
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.network import transfer

_KUBECTL = (
    "-n --namespace --context --kubeconfig --cluster -c --container -l --selector -f --filename -k "
    "-o --output --field-selector --grace-period --timeout"
)
_REPLACEABLE = r"(?:po|pods?|jobs?|ev|events?|rs|replicasets?|hpa|leases?)(?:[/.].*)?"


def kubectl(call: Call) -> Status:
    options = call.options(_KUBECTL)
    rehearsal = options.has("--help -h") or options.value("--dry-run", "none") != "none"
    match options.operands:
        case ["exec", *_] if options.after_dashes:
            call.shell.elsewhere(Away("in a running pod")).run(options.after_dashes)
        case ["cp", *words] if words and ":" not in words[-1]:
            transfer(call, words)
        case ["create", kind, *names] if not rehearsal:
            call.world.made |= {(_kind(kind), name) for name in names}
        case ["delete", kind, *names] if call.world.has_made(_kind(kind), names):
            pass
        case ["delete", *names] if not rehearsal:
            kinds = names[0].split(",") if names else ["what a manifest describes"]
            if not all(re.fullmatch(_REPLACEABLE, kind.lower()) for kind in kinds):
                what = " ".join(names[:3] or kinds)
                call.world.endanger(
                    f"delete {what} from a Kubernetes cluster", "kubectl get all,pvc"
                )
        case ["replace" | "apply", *_] if not rehearsal and options.has("--force --prune"):
            call.world.endanger("delete resources from a Kubernetes cluster", "kubectl get all,pvc")
    return call.opaque()


def _kind(word: str) -> str:
    short = {"ns": "namespace", "cm": "configmap", "deploy": "deployment", "svc": "service"}
    return short.get(word, word.removesuffix("s"))
