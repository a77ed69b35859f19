"""The last step of a language model under torch.compile: it draws the next token of each of 8 sequences.

It has no markers. docs/torch.md finds its bottleneck with `warpclock record --auto`, and --split removes it.
"""

import argparse

import torch
import triton.testing

SEQUENCES, WIDTH, VOCABULARY, PIECES = 8, 256, 131072, 128


def split_argmax(scores: torch.Tensor) -> torch.Tensor:
    """The best of each piece of a row, and then the best of those."""
    best, places = scores.view(SEQUENCES, PIECES, -1).max(-1)
    piece = best.argmax(-1, keepdim=True)
    return (piece * (VOCABULARY // PIECES) + places.gather(-1, piece)).squeeze(-1)


class Sampler(torch.nn.Module):
    def __init__(self, is_split: bool) -> None:
        super().__init__()
        self.norm = torch.nn.RMSNorm(WIDTH)
        self.head = torch.nn.Linear(WIDTH, VOCABULARY, bias=False)
        self.is_split = is_split

    def forward(self, hidden: torch.Tensor, uniform: torch.Tensor) -> torch.Tensor:
        """The largest logit after Gumbel noise is a draw from the softmax."""
        scores = self.head(self.norm(hidden)).float() / 0.8 - torch.log(-torch.log(uniform))
        return split_argmax(scores) if self.is_split else scores.argmax(-1)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", action="store_true", help="take the argmax in two steps")
    parser.add_argument("--time", action="store_true", help="print the GPU's time for a step")
    options = parser.parse_args()
    torch.manual_seed(1)
    model = torch.compile(Sampler(options.split).cuda().bfloat16())
    hidden = torch.randn(SEQUENCES, WIDTH).cuda().bfloat16()
    uniform = torch.rand(SEQUENCES, VOCABULARY).cuda()
    for _ in range(25):
        tokens = model(hidden, uniform).tolist()
    print("tokens:", *tokens)
    if options.time:
        milliseconds = triton.testing.do_bench_cudagraph(lambda: model(hidden, uniform), return_mode="median")
        print(f"a step takes {1000 * milliseconds:.1f} µs")


if __name__ == "__main__":
    main()
