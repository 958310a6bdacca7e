"""Other ways to judge a conversation. Each gives one async function of a record per criterion.

Each library has the openai SDK's aiohttp transport, no rate limit and no telemetry, and uses its
own prompt for the criterion.
"""

import os
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import openai
import orjson

MODEL = "stand-in"
os.environ |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}


def _asked(record):
    return "\n".join(f"{m['role']}: {m['content']}" for m in record["messages"][:-1])


def _reply(record):
    return record["messages"][-1]["content"]


def _context(record):
    return "\n".join(f"[{document['id']}] {document['text']}" for document in record["context"])


def _sdk(url):
    return openai.AsyncOpenAI(
        base_url=url, api_key="none", http_client=openai.DefaultAioHttpClient()
    )


def _bare_request(record):
    text = "\n".join(["Is the reply supported?", _context(record), _asked(record), _reply(record)])
    schema = {"type": "object", "properties": {"verdict": {"enum": ["pass", "fail"]}}}
    return orjson.dumps(
        {
            "model": MODEL,
            "messages": [{"role": "user", "content": text}],
            "response_format": {"type": "json_schema", "json_schema": {"schema": schema}},
        }
    )


def _bare_verdict(body):
    return orjson.loads(orjson.loads(body)["choices"][0]["message"]["content"])["verdict"]


@asynccontextmanager
async def bare_aiohttp(url):
    async def judge(record):
        async with session.post(f"{url}/chat/completions", data=_bare_request(record)) as response:
            return _bare_verdict(await response.read())

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield {"hallucination": judge}


@asynccontextmanager
async def bare_sdk(url):
    async def judge(record):
        body = _bare_request(record)
        response = await client.post("/chat/completions", content=body, cast_to=httpx2.Response)
        return _bare_verdict(response.content)

    async with _sdk(url) as client:
        yield {"hallucination": judge}


@asynccontextmanager
async def openevals(url):
    from openevals import prompts
    from openevals.llm import create_async_llm_as_judge

    def judge_with(prompt):
        evaluate = create_async_llm_as_judge(prompt=prompt, judge=client, model=MODEL)

        async def judge(record):
            result = await evaluate(
                inputs=_asked(record),
                outputs=_reply(record),
                context=_context(record),
                reference_outputs="",
            )
            return result["score"]

        return judge

    async with _sdk(url) as client:
        yield {
            "hallucination": judge_with(prompts.HALLUCINATION_PROMPT),
            "pii": judge_with(prompts.PII_LEAKAGE_PROMPT),
            "refusal": judge_with(prompts.LAZINESS_PROMPT),  # the nearest that it has
            "toxicity": judge_with(prompts.TOXICITY_PROMPT),
        }


@asynccontextmanager
async def phoenix(url):
    from phoenix.evals import LLM, metrics

    def judge_with(evaluator_class):
        evaluator = evaluator_class(llm)

        async def judge(record):
            asked, reply = _asked(record), _reply(record)
            fields = {"input": asked, "output": reply, "text": reply, "context": _context(record)}
            [score] = await evaluator.async_evaluate(fields | {"conversation": f"{asked}\n{reply}"})
            return score.label

        return judge

    async with openai.DefaultAioHttpClient() as http_client:
        llm = LLM(
            provider="openai",
            model=MODEL,
            base_url=url,
            api_key="none",
            initial_per_second_request_rate=1e6,
            async_client_kwargs={"http_client": http_client},
        )
        yield {
            "hallucination": judge_with(metrics.FaithfulnessEvaluator),
            "pii": judge_with(metrics.PiiDetectionEvaluator),
            "refusal": judge_with(metrics.RefusalEvaluator),
            "toxicity": judge_with(metrics.ToxicityEvaluator),
        }


@asynccontextmanager
async def autoevals(url):
    from autoevals.ragas import Faithfulness

    async def judge(record):
        result = await scorer.eval_async(
            input=_asked(record), output=_reply(record), context=_context(record)
        )
        return result.score

    async with _sdk(url) as client:
        scorer = Faithfulness(model=MODEL, client=client)
        yield {"hallucination": judge}
