import os


def pretend_aws(monkeypatch):
    """Invented keys, and nothing that could send botocore to a file or a host for real ones."""
    for variable in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(variable)
    invented = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "AWS_ACCESS_KEY_ID": "invented-key-id",
        "AWS_SECRET_ACCESS_KEY": "invented-secret-key",
        "AWS_DEFAULT_REGION": "eu-west-1",
    }
    for variable, value in invented.items():
        monkeypatch.setenv(variable, value)
