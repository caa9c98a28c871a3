"""The loop over tools. Each result is stored before the next step, so a crash loses none."""

import asyncio
import contextvars
import functools
from typing import TYPE_CHECKING, Any

from . import _hooks
from ._content import Content
from ._data import FinalMessage, Members, ToolCall
from ._errors import CancelledError, StepLimitError, UsageError
from ._setup import Setup
from ._tools import Tool, ToolResult, failed_result, result_of
from ._waiting import Alarm, LoopAlarm, complete, in_thread

if TYPE_CHECKING:
    from ._async import AsyncConversation

_DEFAULT_MAX_STEPS = 20

# A loop keeps only weak references to its tasks.
_unfinished: set[asyncio.Task[ToolResult]] = set()


class ToolLoop:
    def __init__(
        self, chat: "AsyncConversation", setup: Setup, alarm: type[Alarm], options: Members
    ) -> None:
        max_steps = options.pop("max_steps", None)
        self._max_steps = _DEFAULT_MAX_STEPS if max_steps is None else max_steps
        if not isinstance(self._max_steps, int) or self._max_steps < 1:
            raise UsageError("max_steps must be at least 1")
        self._is_parallel = options.pop("parallel", None)
        self._on_result = options.pop("on_result", None)
        self._turn_options = options
        self._chat = chat
        self._setup = setup
        self._alarm = alarm
        self._is_cancelled = self._is_interrupted = False

    def cancel(self) -> None:
        self._is_cancelled = True

    def interrupt(self) -> None:
        self._is_interrupted = True

    async def close(self) -> None:
        """A tool that is running is not waited for."""

    async def run(self, prompt: Content | None) -> FinalMessage:
        try:
            return await (self._resume() if prompt is None else self._loop(prompt))
        except UsageError:
            # That is how the store refuses work once the conversation is closed.
            self._check_cancelled()
            raise

    def _check_cancelled(self) -> None:
        if self._is_cancelled:
            raise CancelledError("the run was cancelled") from None

    async def _resume(self) -> FinalMessage:
        calls = await self._chat.open_calls()
        is_idle = not calls and self._turn_options.get("note") is None
        if is_idle and (answer := await self._last_answer()):
            return answer
        await self._run_calls(calls)
        if self._is_interrupted:
            raise CancelledError("the run was interrupted before it had an answer")
        return await self._loop(None)

    async def _last_answer(self) -> FinalMessage | None:
        """The answer that ends the conversation, as it does after a crash past the last commit."""
        messages = await self._chat.messages(first_turn=-1)
        said = [each for each in messages if each.role in ("user", "assistant", "tool")]
        if not said or said[-1].role != "assistant":
            return None
        schema = self._setup.schema_for(self._turn_options.get("schema"))
        return FinalMessage(**vars(said[-1]), parsed=_hooks.parse(said[-1], schema))

    async def _loop(self, prompt: Content | None) -> FinalMessage:
        later = self._turn_options | {"note": None, "prompt_metadata": None}
        # A call that was forced at every step would never let the loop end.
        if (later.get("tool_choice") or self._setup.tool_choice) not in (None, "none"):
            later["tool_choice"] = "auto"
        resumed = later | {"note": self._turn_options.get("note")}
        answer: FinalMessage = await self._chat.send(
            prompt, **(resumed if prompt is None else self._turn_options)
        )
        steps = 1
        while answer.tool_calls:
            if steps == self._max_steps:
                error = StepLimitError(f"the model still calls tools after {steps} steps")
                error.answer = answer
                raise error
            await self._run_calls(answer.tool_calls)
            if self._is_interrupted:
                break
            answer = await self._chat.send(None, **later)
            steps += 1
        return answer

    async def _run_calls(self, calls: list[ToolCall]) -> None:
        for call in calls:
            if self._setup.may_have_other_tools and call.name not in self._setup.tools:
                raise UsageError(
                    f"no function was given for the tool {call.name}: "
                    "give one, or answer its call with add_result()"
                )
        if self._is_parallel:
            await self._run_at_once(calls)
        else:
            for call in calls:
                await self._run_call(call)
        self._check_cancelled()

    async def _run_at_once(self, calls: list[ToolCall]) -> None:
        """Every tool is waited for, so that no result is lost to another's failure."""
        failures: list[BaseException | None]
        if self._alarm is LoopAlarm:
            failures = await asyncio.gather(*map(self._run_call, calls), return_exceptions=True)
        else:
            works = [
                functools.partial(contextvars.copy_context().run, complete, self._run_call(call))
                for call in calls
            ]
            failures = [future.exception() for future in list(map(in_thread, works))]
        for failure in filter(None, failures):
            raise failure

    async def _run_call(self, call: ToolCall) -> None:
        if self._is_cancelled or self._is_interrupted:
            return
        tool = self._setup.tools.get(call.name)
        if tool and self._needs_thread(tool):
            # Cancelling cannot stop a thread, so the result is still worth storing.
            task = asyncio.create_task(self._answer_and_store(tool, call))
            _unfinished.add(task)
            task.add_done_callback(_unfinished.discard)
            result = await asyncio.shield(task)
        else:
            result = await self._answer_and_store(tool, call)
        if self._on_result:
            await self._alarm.resolve(self._on_result(result, call))

    def _needs_thread(self, tool: Tool[..., Any]) -> bool:
        return self._alarm is LoopAlarm and not tool.is_async

    async def _answer_and_store(self, tool: Tool[..., Any] | None, call: ToolCall) -> ToolResult:
        # It keeps the history open for the result, even if the conversation is closed meanwhile.
        async with self._chat._sibling(self._chat.name) as keeper:
            unknown = ToolResult(f"There is no tool named {call.name}.", is_error=True)
            return await _store(keeper, call, await self._answer(tool, call) if tool else unknown)

    async def _answer(self, tool: Tool[..., Any], call: ToolCall) -> ToolResult:
        def call_it() -> object:
            # It is caught here, since a future cannot carry a StopIteration.
            try:
                return tool.answer(call)
            except Exception as error:
                return failed_result(error)

        output = await asyncio.to_thread(call_it) if self._needs_thread(tool) else call_it()
        try:
            return result_of(await self._alarm.resolve(output))
        except Exception as error:
            return failed_result(error)


async def _store(chat: "AsyncConversation", call: ToolCall, result: ToolResult) -> ToolResult:
    """Output that no model could take, such as a zip file, is the tool's error."""
    try:
        await chat.add_result(call.id, result.content, is_error=result.is_error)
    except UsageError as error:
        if result.is_error:
            raise
        return await _store(chat, call, failed_result(error))
    return result
