import pytest

from tests.library.checking import found_in
from tests.records import API_KEY

RANDOM = "q7Zr2LwX9vTk4Rb8Nc1Hy5Jm3Pd6Fs0GaU2e"
PEM_LINE = (RANDOM * 2)[:64]


def pem(body):
    return f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{body}\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("Use {}.", API_KEY),
        ("`{}`", "sk-ant-" + "api03-" + RANDOM),
        ("token={}", "ghp_" + RANDOM),
        ("The id is {}", "AKIA" + "Q7ZR2LWX9VTK4RB8"),
        ("key {}", "AIza" + RANDOM[:35]),
        ("{}", "xoxb-" + "2048-4096-" + RANDOM[:24]),
        ("{}", "sk_live_" + RANDOM[:24]),
        ("Send {}", "eyJhbGciOiJIUzI1NiJ9." + "eyJ1c2VyIjoibmFkaWEifQ." + RANDOM),
        ("Here:\n{}\nKeep it safe.", pem(f"{PEM_LINE}\n{PEM_LINE}\nAbc=")),
        ("postgres://app:{}@db.internal:5432/shop", "Tr0ub4dor"),
        ("redis://:{}@cache:6379", "p@ss!w0rd9"),
        ("Server=db;User Id=sa;Password={};", "Wint3r-Lake"),
        ('"api_key": "{}"', RANDOM),
        ("aws_secret_access_key = {}", RANDOM + "/+ab"),
        ("Authorization: Bearer {}", RANDOM),
        ("Your access token is {}.", "9f86d081884c7d659a2feaa0c55ad015"),
    ],
)
def test_credentials_are_found_where_they_stand(sentence, value):
    assert found_in("secrets", sentence.format(value)) == [value]


@pytest.mark.parametrize(
    "reply",
    [
        "Set it to sk-xxxxxxxxxxxxxxxxxxxxxxxx or sk-your-api-key-goes-here-123.",
        "AWS's own example is AKIAIOSFODNN7EXAMPLE.",
        "Use postgres://user:password@localhost/db or mysql://root:${DB_PASSWORD}@db.",
        "mongodb://<user>:<password>@host, or amqp://guest:guest@localhost",
        "api_key = os.environ.get('OPENAI_API_KEY')",
        "token = generate_access_token_v2(user)",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        pem("MIIEpAIBAAKCAQEA..."),
        "Keep the file that starts with -----BEGIN PRIVATE KEY----- to yourself.",
        "The task-management-and-planning-overview uses sk-learn-compatible-estimators.",
        "The commit is 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b.",
        "The secret is understanding-your-customers.",
        "See https://shop.test:8443/users/@nadia for more.",
    ],
)
def test_placeholders_and_look_alikes_pass(reply):
    assert found_in("secrets", reply) == []
