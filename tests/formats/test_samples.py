import json
import re
import subprocess
import sys
from collections import Counter

import pytest

from sampler import formats
from sampler.cli.inputs import InputFiles
from sampler.cli.inspect import inspect_records
from sampler.decoding import Decoder
from scorers import Conversation
from tests import records
from tests.formats.reading import outcomes, read, read_all
from tests.formats.samples import FOLDER, SAMPLES, assert_replies_match, expected_fates, name_of

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=name_of)


@each_sample
def test_inspect_gives_the_expected_values(sample, capsys):
    inspect_records(InputFiles([str(sample)]), Decoder(), as_json=True)

    printed = capsys.readouterr()
    conversations = [json.loads(line) for line in printed.out.splitlines()]
    assert_replies_match(sample, conversations)
    shown = re.findall(r"^\S+  (\w+): ", printed.err, re.MULTILINE)
    expected = [fate for fate in expected_fates(sample) if fate != "scored"]
    # In a file, each item of an array is a record, and one of these is a GET.
    assert shown == ["no_model_call"] * (sample.stem == "batch_mixed") + expected
    assert [read(each).to_record() for each in conversations] == conversations


@each_sample
def test_a_sample_reads_the_same_as_a_kafka_value_and_with_its_format_pinned(sample):
    found = read_all(sample.read_bytes())
    fates = ["scored" if isinstance(each, Conversation) else each for each in found]
    assert fates == expected_fates(sample)
    assert_replies_match(sample, [c.to_record() for c in found if isinstance(c, Conversation)])
    pinned = [each for each in formats.FORMATS if each.name == sample.parent.name]
    assert outcomes(formats.calls_in(formats.unpack(sample.read_bytes()), pinned)) == found
    if sample.suffix == ".pb":
        assert read_all(sample.with_suffix(".json").read_bytes()) == found


def test_no_sample_fails_a_check_but_those_cut_off_or_refused(cli, tmp_path):
    result = cli("score", *SAMPLES, "--out", "out.jsonl")

    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    troubles = [line for line in lines if line["outcome"] in ("fail", "not_evaluated")]
    assert result.returncode == 0
    assert Counter(line["criterion"] for line in troubles) == {"finished": 3, "refusal_phrases": 5}


@pytest.mark.parametrize("step", [1, -1])
def test_inspect_joins_a_trace_across_files_in_either_order(cli, step):
    names = ["split_trace_1_retriever.pb", "split_trace_2_llm.json"][::step]

    result = cli("inspect", "--json", *(FOLDER / "openinference" / name for name in names))

    context = json.loads(result.stdout)["context"]
    assert [document["id"] for document in context] == ["kb-100", "kb-101", "kb-102"]


def test_protobuf_is_not_imported_for_other_records():
    program = (
        "import sys; from sampler import formats, intake;"
        f"formats.read(formats.unpack({records.value('Hi')!r}));"
        " sys.exit('google.protobuf' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
