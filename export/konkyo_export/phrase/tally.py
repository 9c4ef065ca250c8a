"""The network's last step: from the words' votes and a judgement of the whole, to the meanings and closeness.

A tensor is (pair, side or meaning, variant, 1) unless it says otherwise.
"""

import torch
from torch import Tensor
from torch.nn import functional

from konkyo_export.phrase.attention import NEVER
from konkyo_export.phrase.reshaping import other_side

JUDGED = 6  # numbers in each side's judgement of the whole

_VERBATIM = 4.0  # the least log-odds of same for a text against itself, however unlike the training texts it is
_LEANING = 1.5  # the most that a judgement of the whole may move a meaning, so that the words' votes decide


def tally(extra: Tensor, clash: Tensor, judged: Tensor, calibration: Tensor, verbatim: Tensor | None) -> Tensor:
    """The log-odds of similar, and then a logit for each meaning, as (pair, variant, 6).

    `extra` and `clash` are sums of softplus, and so minus the log of the chance that no word is what it votes on.
    """
    leanings, more_gate, different_gate = judged.split([4, 1, 1], -1)
    says_more, mutual = (_LEANING * torch.tanh(leanings / _LEANING)).split([1, 3], -1)
    same, conflict, different = mutual.mean(1, keepdim=True).split(1, -1)

    some_extra, all_extra, clash = _log_some(extra), _both(extra), _both(clash)
    graded = torch.cat([says_more + some_extra - other_side(extra), different + _both(some_extra)], 1) - clash
    same = same - all_extra - clash
    conflict = conflict + _log_some(clash)
    sharpness, same_bias, gate_bias = calibration.unbind()
    graded, conflict, same = sharpness * graded, sharpness * conflict, sharpness * same + same_bias
    if verbatim is not None:
        same = torch.maximum(same, _log_sum(graded, conflict) + torch.where(verbatim, _VERBATIM, NEVER))

    # Similar is all of same, none of conflict, and of the others a share that falls as more is unmatched.
    gates = torch.cat([more_gate, different_gate.mean(1, keepdim=True)], 1) + gate_bias - 0.2 * all_extra
    dissimilar = graded - functional.softplus(gates)
    closeness = _log_sum(same, dissimilar + gates) - _log_sum(conflict, dissimilar)
    says_more, different = graded.split([2, 1], 1)
    return torch.cat([closeness, same, says_more, conflict, different], 1).squeeze(3).transpose(1, 2)


def is_verbatim(same_phrase: Tensor, keep: Tensor) -> Tensor:
    """Whether the unmasked words of the two sides are those of the same phrases, in the same order.

    `same_phrase` is (pair, 1, 1, word, word), and `keep` is (pair, side, variant, word).
    """
    a, b = torch.split(keep.cumsum(-1) * keep, 1, 1)
    in_step = a.clamp(min=0.5)[..., None] == b.unsqueeze(-2)
    matched = (in_step * same_phrase).sum((3, 4))
    return (matched > keep.sum(-1).amax(1, keepdim=True) - 0.5)[..., None]


def _both(x: Tensor) -> Tensor:
    """The sum of the two sides."""
    return x.sum(1, keepdim=True)


def _log_some(total: Tensor) -> Tensor:
    return torch.log(1.001 - torch.exp(-total))


def _log_sum(*terms: Tensor) -> Tensor:
    return torch.cat(terms, 1).logsumexp(1, keepdim=True)
