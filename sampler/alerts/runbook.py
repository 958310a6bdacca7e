"""What to do about each alert. The drill-down serves it, and `generate` writes it out."""

from typing import NamedTuple


class Section(NamedTuple):
    meaning: str
    steps: list[str]


SECTIONS = {
    "CriterionCollapsed": Section(
        "There is strong evidence that a criterion is below its objective, overall or in the slice"
        " named. With an objective of 1, a single reply has failed.",
        [
            "Open the alert's link. Read what explains the drop, and when it began.",
            "Read a few failing conversations. If they do fail, roll back what changed then: the"
            " prompt, the model, retrieval or a tool.",
            "If they are fine, the scorer is wrong: disagree with them, and correct the criterion.",
            "The alert ends about ten minutes after a fix, or after the slice's traffic stops.",
        ],
    ),
    "CriterionDropped": Section(
        "A criterion fails clearly more often than in the last day. A slice in its first six hours"
        " is compared with the criterion as a whole.",
        [
            "Follow the steps for CriterionCollapsed.",
            "If the new rate is acceptable, silence the alert: it becomes the baseline in 12 to 24"
            " hours. Give the criterion an objective, and drops within it only warn.",
        ],
    ),
    "CriterionUnverified": Section(
        "So many replies have no verdict that the criterion may have collapsed unseen. It says"
        " nothing against the product.",
        [
            "Open the alert's link for the reasons, and the Health page for the judge's errors.",
            "If the whole judge is failing, follow the steps for JudgeFailing.",
            "If one slice is refused by a content filter or is too long for the judge, read its"
            " conversations: those are the likeliest to be bad.",
        ],
    ),
    "MonitorAbsent": Section(
        "Prometheus has no metrics from this deployment. Nothing is being watched.",
        [
            "If the process is not running, the last line of its log says why.",
            "If it is, look at the target in Prometheus. The port is 9750 by default, and the"
            " deployment label must be the config's name.",
            "No conversation is lost while Kafka retains it: judgewatch resumes where it stopped.",
        ],
    ),
    "MonitorStalled": Section(
        "A replica cannot use Kafka or its store, or one of its loops is stuck.",
        [
            "Read /readyz on the metrics port, and store_unavailable in the log.",
            "Repair Kafka or the store, whose disk may be full. The replica resumes unaided.",
            "For a stuck loop, restart the replica, and look for a check of your own that hangs.",
        ],
    ),
    "MonitorLagging": Section(
        "What waits on the topic is more than judgewatch has read in the last five minutes.",
        [
            "After an outage or a backfill this passes: watch the lag fall on the Health page.",
            "If it grows, give the process more CPU, add replicas on PostgreSQL, or"
            " turn off a slow check.",
        ],
    ),
    "OffsetsLost": Section(
        "Kafka deleted records that judgewatch had not read yet. They are in no pass rate, and"
        " cannot be brought back.",
        [
            "Find offsets_lost in the log, for the partitions and the number of offsets.",
            "If judgewatch was down or behind, make the topic's retention.ms and retention.bytes"
            " cover the longest outage that you expect.",
            "Reading has resumed at the oldest record left. The alert ends after 30 minutes.",
        ],
    ),
    "StoresDiffer": Section(
        "Replicas with one name use different stores. Each spends the whole budget and shows only"
        " its own conversations, and records may be counted twice when a partition moves.",
        [
            "Query judgewatch_store_info to see which replica has which store.",
            "Give them all the same postgresql:// store, or run one replica on SQLite.",
            "If they are meant to be separate deployments, give each its own name.",
        ],
    ),
    "NoTraffic": Section(
        "No record has arrived for a while.",
        [
            "See whether the product still writes to the topics in the config.",
            "If quiet spells are normal, raise alerts.no_traffic_minutes.",
        ],
    ),
    "NothingScored": Section(
        "Records arrive, and none of them is scored.",
        [
            "The Health page counts their fates. With provider_error, the product is down.",
            "Otherwise follow the steps for RecordsUnreadable.",
        ],
    ),
    "RecordsUnreadable": Section(
        "Some records cannot be decoded, or their text was redacted, cut short or never captured,"
        " so the pass rates describe only the rest.",
        [
            "The Health page gives their positions on the topic, and what is wrong with each.",
            "Save one to a file and run judgewatch inspect on it. Often a producer has changed.",
        ],
    ),
    "SliceLimitReached": Section(
        "More slices are in use than get series of their own.",
        ["Remove from slices the field with many values, such as a user's or a request's id."],
    ),
    "RulesOutOfDate": Section(
        "The running config has other criteria, objectives or slices than the rules were written"
        " for, or the recording rules are not loaded.",
        ["Run judgewatch generate with that config, and reload both rule files in Prometheus."],
    ),
    "JudgeFailing": Section(
        "A judge gives no verdict on much of what is sampled. Checks are not affected.",
        [
            "The Health page counts the judge's errors by reason.",
            "For unauthorized or quota_exhausted, renew the key or the credit.",
            "For rate_limited, timeout or expired, lower the budget, or raise judge.concurrency or"
            " judge.timeout_seconds.",
            "For unparseable or out_of_tokens, raise judge.max_tokens or use a stronger model.",
        ],
    ),
    "CheckFailing": Section(
        "A check raises errors, or lacks a field that it needs.",
        ["The alert's link lists the conversations, each with the error and where it arose."],
    ),
    "CriterionNeverApplies": Section(
        "Every reply in the last day was not applicable to a criterion.",
        [
            "Run judgewatch score --out - on a few records: each verdict says what is lacking.",
            "Log that field, correct the criterion's filter, or set enabled: false.",
        ],
    ),
    "CriterionStoppedApplying": Section(
        "A criterion that used to apply has not for a while, although replies keep coming.",
        [
            "Look for a release that stopped logging context or tool calls, or renamed a field.",
            "If retrieval or a tool has stopped running, that is the incident.",
        ],
    ),
    "JudgeDrifted": Section(
        "The judge no longer answers as it did, or its server names another model. Until it is"
        " calibrated again, it gives no corrected rate and cannot gate.",
        [
            "The criterion's page says which changed. Distrust a collapse that began then.",
            "If judge.model is an alias, name the snapshot that it stood for.",
            "To accept the new judge, run judgewatch calibrate. With no calibration, the alert ends"
            " after a day.",
        ],
    ),
    "CalibrationStale": Section(
        "The judge's agreement with people was measured on old conversations.",
        ["Label some in the review queue, then run judgewatch calibrate --criterion NAME."],
    ),
}


def markdown() -> str:
    parts = ["# Runbook"]
    for name, (meaning, steps) in SECTIONS.items():
        numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        parts += [f"## {name}", meaning, numbered]
    return "\n\n".join(parts) + "\n"
