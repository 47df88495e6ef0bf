import zlib

import pytest
import safetensors.numpy

import tagwright

TRAINING = (
    "Mr/PROPN Quillfeather/PROPN paid/VERB 4417123456/NUM\n" + "Ann/PROPN walked/VERB and/CCONJ talked/VERB\n" * 3
)


@pytest.mark.parametrize("family", ["hmm", "baseline"])
def test_a_folder_holds_no_training_word_and_still_knows_and_explains_it(cli, tmp_path, family):
    data, folder = tmp_path / "data.txt", tmp_path / "model"
    data.write_text(TRAINING)
    cli("train", "--task", "upos", "--family", family, "--train", data, "--dev", data, "--out", folder)
    contents = [path.read_bytes() for path in folder.iterdir()]
    tensors = safetensors.numpy.load_file(folder / "weights.safetensors")
    contents += [zlib.decompress(tensors[name].tobytes()) for name in tensors.keys() & {"words", "endings"}]
    for secret in (b"ather", b"rehta", b"23456", b"65432"):
        assert not any(secret in content.lower() for content in contents if not content.startswith(b"{"))

    tagger = tagwright.load(folder)
    assert tagger.tag_words([["Quillfeather", "paid", "4417123456"]]) == [["PROPN", "VERB", "NUM"]]
    assert any("Quillfeather" in term.about for term in tagger.explain("Mr Quillfeather paid", "Quillfeather").terms)
