"""The Helm chart, rendered. No cluster is involved."""

import json
import tomllib

import kubernetes_validate
import pytest
import yaml

from sampler.alerts.annotations import SOME_POD
from tests.deploy.tools import ROOT, output, program, run
from tests.services.monitor import JUDGEWATCH, environment, judgewatch

CHART = ROOT / "deploy/helm/judgewatch"
CONFIG = """\
name: shop-bot  # {{ not a template }}
kafka: {bootstrap_servers: ["kafka:9093"], topics: [chats]}
web: {port: 8000, allowed_hosts: [ops.example.com]}
metrics: {port: 9000}
slices: [prompt_version, country]
criteria:
  tool_calls: {objective: 99.9%, when: {country: NO}}
"""
URL = "postgresql://judgewatch@db:5432/judgewatch"
VALUES = {
    "default": {},
    "url": {"replicas": 2, "postgresql": {"url": "postgresql://judgewatch@db/judgewatch"}},
    "ephemeral": {"persistence": {"enabled": False}, "serviceAccount": {"create": False}},
    "own claim": {"persistence": {"existingClaim": "mine"}, "serviceAccount": {"name": "robot"}},
    "secured": {
        "config": CONFIG,
        "files": {"reply.json": "{}"},
        "web": {"tokenSecret": {"name": "token"}},
        "envFromSecrets": ["keys"],
        "mountSecrets": ["kafka.tls"],
        "env": [{"name": "AWS_DEFAULT_REGION", "value": "eu-west-1"}],
        "persistence": {"storageClass": "fast"},
        "imagePullSecrets": [{"name": "pull"}],
        "tolerations": [{"operator": "Exists"}],
        "podLabels": {"team": "ml"},
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    },
    "replicas": {
        "config": {"kafka": {"topics": ["a"]}, "judge": {"max_input_characters": 2_000_000}},
        "replicas": 3,
        "postgresql": {"urlSecret": {"name": "db"}},
    },
}
GENERATED = {
    "prometheusRule.recording": "prometheus/judgewatch-recording.yaml",
    "prometheusRule.alerts": "prometheus/judgewatch-alerts.yaml",
    **{
        f"dashboards.{name}": f"grafana/dashboards/{name}.json"
        for name in ("overview", "criterion", "health")
    },
}


def template(values, *options):
    command = [program("helm"), "template", "judgewatch", CHART, "-n", "ml", "-f", "-", *options]
    return run(*command, input=json.dumps(values))


def render(values, *options):
    """Each resource by its kind, and what its name adds to the release's."""
    result = template(values, *options)
    assert result.returncode == 0, result.stderr
    return {
        each["kind"] + each["metadata"]["name"].removeprefix("judgewatch"): each
        for each in yaml.safe_load_all(result.stdout)
    }


def pod(resource):
    return resource["spec"]["template"]["spec"]


def variables(resource):
    [container] = pod(resource)["containers"]
    return {each["name"]: each["value"] for each in container["env"] if "value" in each}


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """The folder of `judgewatch generate`, and the options that install it."""
    folder = tmp_path_factory.mktemp("generated")
    (folder / "judgewatch.yaml").write_text(CONFIG)
    assert judgewatch("generate", ".", cwd=folder).returncode == 0
    options = [f"--set-file={key}={folder / path}" for key, path in GENERATED.items()]
    return folder, [*options, "--set=prometheusRule.enabled=true,dashboards.enabled=true"]


def preflight(resources, folder):
    for name, text in resources["ConfigMap-preflight"]["data"].items():
        (folder / name).write_text(text)
    job = resources["Job-preflight"]
    *shell, script = pod(job)["containers"][0]["command"]
    path = {"PATH": f"{JUDGEWATCH.parent}:/usr/bin:/bin"}
    script = script.replace("/etc/judgewatch/", f"{folder}/")
    return run(*shell, script, cwd=folder, env=environment(variables(job) | path))


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_what_is_rendered_is_valid_and_so_is_its_config(values, cli, tmp_path):
    output(program("helm"), "lint", "--strict", CHART, "-f", "-", input=json.dumps(values))
    resources = render(values)
    for resource in resources.values():
        if not resource["apiVersion"].startswith("monitoring.coreos.com"):
            for version in ("1.25", "1.37"):
                kubernetes_validate.validate(resource, version, strict=True)
    (tmp_path / "judgewatch.yaml").write_text(resources["ConfigMap"]["data"]["judgewatch.yaml"])
    result = cli("check", env=variables(resources["Deployment"]))
    assert (result.returncode, result.stderr) == (0, "")

    spec = pod(resources["Deployment"])
    mounts = [mount["name"] for mount in spec["containers"][0]["volumeMounts"]]
    assert mounts == [volume["name"] for volume in spec["volumes"]]
    accounts = [r["metadata"]["name"] for r in resources.values() if r["kind"] == "ServiceAccount"]
    assert [spec["serviceAccountName"]] == (accounts or ["default"])


def test_the_default_is_one_locked_down_replica_on_a_volume():
    resources = render({})
    deployment = resources["Deployment"]
    [container] = pod(deployment)["containers"]
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]

    assert f"deploy/{deployment['metadata']['name']}" == SOME_POD
    assert container["image"] == f"judgewatch:{version}"
    assert deployment["spec"]["replicas"] == 1
    assert deployment["spec"]["strategy"] == {"type": "Recreate"}
    claim = resources["PersistentVolumeClaim"]["metadata"]["name"]
    assert pod(deployment)["volumes"][0]["persistentVolumeClaim"] == {"claimName": claim}
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert {v["httpGet"]["path"] for k, v in container.items() if "Probe" in k} == {"/healthz"}
    assert variables(deployment) == {"JUDGEWATCH_WEB__HOST": "127.0.0.1"}
    assert [port["name"] for port in resources["Service"]["spec"]["ports"]] == ["metrics"]


def test_a_token_puts_the_drill_down_on_the_service():
    resources = render(VALUES["secured"])
    ports = {port["name"]: port["port"] for port in resources["Service"]["spec"]["ports"]}
    hosts = variables(resources["Deployment"])["JUDGEWATCH_WEB__ALLOWED_HOSTS"].split(",")
    monitor = resources["ServiceMonitor"]["spec"]

    assert ports == {"metrics": 9000, "web": 8000}
    assert {"ops.example.com", "judgewatch.ml.svc"} < set(hosts)
    assert monitor["endpoints"][0]["port"] in ports
    labels = resources["Service"]["metadata"]["labels"]
    assert monitor["selector"]["matchLabels"].items() <= labels.items()


def test_replicas_share_postgresql_and_need_no_volume():
    resources = render({"replicas": 3, "postgresql": {"url": URL}})
    assert variables(resources["Deployment"])["JUDGEWATCH_STORE"] == URL
    assert "PersistentVolumeClaim" not in resources


def test_a_changed_config_replaces_the_pod():
    before, after = (render({"config": {"name": name}})["Deployment"] for name in "ab")
    assert before["spec"]["template"] != after["spec"]["template"]


@pytest.mark.parametrize("saved", [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_config_file_arrives_as_it_was_written(saved, tmp_path):
    (file := tmp_path / "judgewatch.yaml").write_bytes(saved.encode())
    resources = render({}, f"--set-file=config={file}")
    assert resources["ConfigMap"]["data"]["judgewatch.yaml"].split() == CONFIG.split()
    assert resources["Service"]["spec"]["ports"][0]["port"] == 9000


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ({"replicas": 2}, "more than one needs PostgreSQL"),
        ({"replicas": 2, "postgresql": {"url": "own.db"}}, "should start with postgresql://"),
        ({"replicaCount": 2}, "replicaCount"),
        ({"postgresql": {"url": "postgresql://me:hunter2@db/x"}}, "PGPASSWORD"),
        ({"postgresql": {"url": f"{URL}?password=hunter2"}}, "PGPASSWORD"),
        ({"config": {"web": {"token": "hunter2"}}}, "web.tokenSecret"),
        ({"config": {"store": "/elsewhere.db"}}, "remove `store`"),
        ({"config": "judgewatch.yaml"}, "--set-file config="),
        ({"serviceMonitor": {"interval": "5m"}}, "interval"),
        ({"prometheusRule": {"enabled": True}}, "--set-file prometheusRule.alerts="),
        ({"dashboards": {"enabled": True}}, "judgewatch generate"),
    ],
)
def test_what_cannot_work_is_refused(values, remedy):
    result = template(values)
    assert result.returncode
    assert remedy in result.stderr
    assert "hunter2" not in result.stderr


def test_generated_files_are_installed_unchanged(generated, tmp_path):
    folder, options = generated
    resources = render(VALUES["secured"], *options)
    rules, boards = sorted(folder.glob("prometheus/*")), sorted(folder.glob("grafana/dash*/*"))

    groups = [group for file in rules for group in yaml.safe_load(file.read_text())["groups"]]
    assert resources["PrometheusRule"]["spec"] == {"groups": groups}
    dashboards = resources["ConfigMap-dashboards"]
    kubernetes_validate.validate(dashboards, "1.37", strict=True)
    assert list(dashboards["data"].values()) == [file.read_text() for file in boards]
    assert dashboards["metadata"]["labels"]["grafana_dashboard"] == "1"
    result = preflight(resources, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_rules_for_another_config_stop_the_release(generated, tmp_path):
    _, options = generated
    assert 'is not for the deployment "default"' in template({}, *options).stderr

    result = preflight(render({"config": CONFIG.replace("99.9%", "90%")}, *options), tmp_path)
    assert result.returncode == 1
    assert "run judgewatch generate again" in result.stderr


def test_a_bad_config_stops_the_release(tmp_path):
    result = preflight(render({"config": {"kafka": {"topic": "a"}}}), tmp_path)
    assert result.returncode == 2
    assert "did you mean topics?" in result.stderr
