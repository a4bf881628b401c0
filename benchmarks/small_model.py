"""A small real model through `wci-sim eval`, and the export through its chat template.

It needs `torch` and `transformers`, and downloads the model: python -m benchmarks.small_model OUT
"""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from wci_sim import Session
from wci_sim.tasks import Task

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# So small a model does not keep to a format unless its reply is begun for it.
REPLY_START = '{"answer": "'
TOWNS = ("Oslo", "Paris", "Lima")

task = Task(
    "town",
    "In which town is the shop?",
    lambda seed: Session({"/": f"<p>The shop is in {TOWNS[seed]}."}, annotate=True),
    lambda session, answer, seed: TOWNS[seed] in (answer or ""),
)


@cache
def generator():
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    return pipeline("text-generation", MODEL, dtype=torch.float32)


def agent(messages):
    chat = [*messages, {"role": "assistant", "content": REPLY_START}]
    return generator()(chat, max_new_tokens=20, do_sample=False)[0]["generated_text"][-1]["content"]


def main(out):
    from transformers import AutoTokenizer

    name = "benchmarks.small_model"
    options = f"--agent {name}:agent --text-moves --seeds {len(TOWNS)} --max-steps 2 --workers 1".split()
    subprocess.run([sys.executable, "-m", "wci_sim", "eval", f"{name}:task", *options, "--out", out], check=True)
    chats = [json.loads(line) for line in Path(out, "chats.jsonl").read_bytes().splitlines()]
    if not chats:
        sys.exit("no episode was solved, so there is no export to load")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    for chat in chats:
        tokens = tokenizer.apply_chat_template(chat["messages"], tools=chat.get("tools"), return_dict=False)
        reply = chat["messages"][-1]["content"]
        if reply not in tokenizer.decode(tokens, clean_up_tokenization_spaces=False):
            sys.exit(f"the template lost the reply {reply!r}")
        print(f"{len(tokens)} tokens, ending in {reply!r}")


if __name__ == "__main__":
    main(*sys.argv[1:])
