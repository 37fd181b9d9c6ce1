"""A long job holds up nothing, shows its progress, and can be cancelled."""

import pytest
from lsp_client import CAPABILITIES, URI
from lsp_connection import ResponseError

RUN = "workspace/executeCommand"


@pytest.fixture(scope="module")
def client(start_rigged):
    with start_rigged({**CAPABILITIES, "window": {"workDoneProgress": True}}) as client:
        yield client


def start_job(client):
    """The id of the request, and the token of its progress bar."""
    client.open("// before")
    request = client.asking(RUN, {"command": "test.long", "arguments": [URI]})
    client.send(request)
    begin = client.wait("$/progress", lambda params: params["value"].get("title") == "Working")
    assert begin["value"]["cancellable"]
    return request["id"], begin["token"]


def wait_for_end(client, token):
    client.wait("$/progress", lambda params: params == {"token": token, "value": {"kind": "end"}})


def test_typing_goes_on_and_the_handler_resumes_on_the_main_thread(client):
    request, token = start_job(client)
    assert client.edit((0, 0), (0, 9), "}")
    client.request(RUN, {"command": "test.finish"})
    assert client.result(request) == ["finished", "MainThread", "}"]
    wait_for_end(client, token)


def test_cancelling_the_request_stops_the_job(client):
    request, token = start_job(client)
    client.notify("$/cancelRequest", {"id": request})
    with pytest.raises(ResponseError) as caught:
        client.result(request)
    assert caught.value.code == -32800
    wait_for_end(client, token)


def test_cancelling_the_progress_bar_stops_the_job(client):
    request, token = start_job(client)
    client.notify("window/workDoneProgress/cancel", {"token": token})
    assert client.result(request)[0] == "cancelled"


def test_the_handler_sees_the_exception_of_its_job(client):
    client.open("")
    with pytest.raises(ResponseError, match="the job failed"):
        client.request("test/failing-job", client.document())
    assert client.request("test/failing-job", client.document("untitled:closed")) is None


def test_a_job_is_stopped_before_the_server_exits(start_rigged):
    with start_rigged({"window": {"workDoneProgress": True}}) as client:
        start_job(client)
        client.notify("exit")
        client.process.wait(30)
        assert "the job ended" in client.log
