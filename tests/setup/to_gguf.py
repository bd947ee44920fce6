"""Downloads a SmolLM2 model and writes it as 8-bit GGUF. llama.cpp's own converter needs PyTorch.

python to_gguf.py REPOSITORY REVISION OUTPUT
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer, config, folder):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, tensor in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        assert tensor["dtype"] == "BF16"  # the top half of a float32
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        values = bits.view(np.float32).reshape(tensor["shape"])
        if source.endswith(("q_proj.weight", "k_proj.weight")):
            # The source rotates a head's two halves; llama.cpp rotates neighbouring pairs.
            halves = values.reshape(-1, 2, head_size // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        name = names.get_name(source, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quantize(values, EIGHT_BIT), raw_dtype=EIGHT_BIT)


def main(repository, revision, output):
    with tempfile.TemporaryDirectory(dir=Path(output).parent) as scratch:
        folder = Path(scratch)
        for name in FILES:
            hf_hub_download(repository, name, revision=revision, local_dir=folder)
        config = json.loads((folder / "config.json").read_bytes())
        writer = gguf.GGUFWriter(output, "llama")
        add_shape(writer, config)
        add_tokenizer(writer, folder)
        add_weights(writer, config, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
