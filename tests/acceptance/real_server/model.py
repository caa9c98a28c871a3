"""A model that says given words to every prompt, so that a real server needs no download.

Embeddings are one-hot and the layer is all zeros: the output matrix alone maps each token to the
next. It reads one token a byte, and writes one a word.
"""

from array import array
from dataclasses import dataclass

from real_server.gguf import F32, I32, STRING, U32, field, pack

WIDTH, HIDDEN = 320, 32
END, FIRST_BYTE, FIRST_WORD = 2, 3, 3 + 256

# The server learns from the template how its model writes a call. After the words of a breach the
# prompt ends in CUE, at which a model says its second answer.
CUE = "!"
TEMPLATE = (
    "{% if reasoning_effort %}Effort: {{ reasoning_effort }}\n{% endif %}"
    "{% if tools %}<|system|>{{ tools | tojson }}\n{% endif %}"
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content or '' }}"
    "{% for c in m.tool_calls or [] %}"
    '<tool_call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}'
    "</tool_call>{% endfor %}\n{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>"
    "{% if '(not).' in (messages[-1].content or '') %}" + CUE + "{% endif %}{% endif %}"
)


@dataclass(frozen=True)
class Model:
    """What it says at first, and after a breach: up to 60 words in all, no two of them alike."""

    says: str
    corrects: str = ""


def token_after(token: int, model: Model, count: int) -> int:
    second = FIRST_WORD + len(model.says.split())
    if model.corrects and token == FIRST_BYTE + ord(CUE):
        return second
    if token < FIRST_WORD:
        return FIRST_WORD
    return END if token + 1 in (second, count) else token + 1


def as_gguf(model: Model) -> bytes:
    first, *rest = f"{model.says} {model.corrects}".split()
    words = [first] + ["▁" + word for word in rest]
    tokens = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)] + words
    count = len(tokens)
    embedding, output = array("f", bytes(4 * count * WIDTH)), array("f", bytes(4 * count * WIDTH))
    for token in range(count):
        embedding[token * WIDTH + token] = 1
        output[token_after(token, model, count) * WIDTH + token] = 10

    tensors = {
        "token_embd": ([WIDTH, count], embedding.tobytes()),
        "output": ([WIDTH, count], output.tobytes()),
    }
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        tensors[name] = ([WIDTH], array("f", [1] * WIDTH).tobytes())
    shapes = {f"attn_{part}": [WIDTH, WIDTH] for part in ("q", "k", "v", "output")}
    shapes |= {"ffn_gate": [WIDTH, HIDDEN], "ffn_up": [WIDTH, HIDDEN], "ffn_down": [HIDDEN, WIDTH]}
    for name, shape in shapes.items():
        tensors["blk.0." + name] = (shape, bytes(4 * shape[0] * shape[1]))

    fields = [
        field("general.architecture", STRING, "llama"),
        field("llama.context_length", U32, 8192),
        field("llama.embedding_length", U32, WIDTH),
        field("llama.feed_forward_length", U32, HIDDEN),
        field("llama.block_count", U32, 1),
        field("llama.attention.head_count", U32, 5),
        field("llama.attention.layer_norm_rms_epsilon", F32, 1e-5),
        field("tokenizer.ggml.model", STRING, "llama"),
        field("tokenizer.ggml.tokens", STRING, tokens),
        field("tokenizer.ggml.scores", F32, [0.0] * count),
        field("tokenizer.ggml.token_type", I32, [2, 3, 3] + [6] * 256 + [1] * len(words)),
        field("tokenizer.chat_template", STRING, TEMPLATE),
    ]
    return pack(fields, tensors)
