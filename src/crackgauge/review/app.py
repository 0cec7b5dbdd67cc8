"""The app's addresses."""

from collections import Counter
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.requests import ClientDisconnect

from crackgauge.errors import CrackgaugeError, StaleError, SurveyBusyError
from crackgauge.review import downloads, editing, requests, settings, views
from crackgauge.review.guard import Guard
from crackgauge.review.intake import Intake
from crackgauge.review.journal import Journal, Step
from crackgauge.review.maps import Maps
from crackgauge.review.page import add_page
from crackgauge.review.questions import QuestionError
from crackgauge.review.workspace import Workspace
from crackgauge.storage.files import as_text, digest, stamp

_Index = Annotated[int, Query(ge=0, le=10**6)]
_Level = Annotated[int, Query(ge=0, le=20)]
_Coordinate = Annotated[float, Query(ge=-1e7, le=1e7)]


def create_app(workspace: Workspace, token: str, port: int) -> Guard:
    app, journal, intake = FastAPI(openapi_url=None), Journal(workspace), Intake(workspace)
    add_page(app, token)
    for routes in (
        _photo_routes(workspace),
        _map_routes(workspace),
        _comparison_routes(workspace),
        _step_routes(workspace, journal),
        _survey_routes(workspace, journal, intake),
    ):
        app.include_router(routes, prefix=f"/{token}")
    for kind in (CrackgaugeError, OSError, RequestValidationError, ClientDisconnect):
        app.exception_handler(kind)(_refusal)
    return Guard(app, token, port)


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"message": f"{fault['loc'][-1]}: {fault['msg']}"}, 422)
    if isinstance(error, QuestionError):
        return JSONResponse({"message": str(error), "choices": error.choices}, 428)
    status = 409 if isinstance(error, StaleError) else 500 if isinstance(error, OSError) else 400
    return JSONResponse({"message": as_text(str(error))}, status)


def _jpeg(content: bytes) -> Response:
    """The page puts a fingerprint of the picture into its address, so the browser may keep it."""
    return Response(content, media_type="image/jpeg", headers={"cache-control": "private, max-age=3600"})


def _photo_routes(workspace: Workspace) -> APIRouter:
    routes, cache = APIRouter(), workspace.cache

    @routes.get("/photo")
    def photo(name: str) -> JSONResponse:
        return JSONResponse(cache.view(name))

    @routes.get("/tile")
    def tile(name: str, level: _Level, column: _Index, row: _Index) -> Response:
        return _jpeg(cache.pyramid(name).tile(level, column, row))

    @routes.get("/spot")
    def spot(name: str, version: str, crack: int, x: _Coordinate, y: _Coordinate) -> views.View:
        if (stored := cache.stored(name)).version != version:
            raise StaleError
        picked, units = editing.crack_of(stored.result, crack), workspace.survey.record.presentation.units
        return views.spot(cache.pyramid(name).photo, stored.result, picked, (x, y), units)

    return routes


def _map_routes(workspace: Workspace) -> APIRouter:
    routes, maps = APIRouter(), Maps(workspace.survey)

    @routes.get("/map")
    def crack_map(surface: str) -> JSONResponse:
        return JSONResponse(maps.view(surface))

    @routes.get("/map-picture")
    def picture(surface: str) -> Response:
        return _jpeg(maps.picture(surface))

    return routes


def _comparison_routes(workspace: Workspace) -> APIRouter:
    routes, comparer = APIRouter(prefix="/comparison"), workspace.comparer

    @routes.get("")
    def comparison() -> JSONResponse:
        result = comparer.result()
        return JSONResponse({"result": result and result.model_dump(mode="json"), "beside": comparer.surveys_beside()})

    @routes.post("/start")
    def start(request: requests.Compare) -> None:
        if workspace.updater.inspecting:
            raise SurveyBusyError("photos are still being inspected; compare when that has ended")
        comparer.start(request.earlier)

    @routes.post("/stop")
    def stop() -> None:
        comparer.stop()

    @routes.get("/tile")
    def tile(pair: _Index, side: Literal["earlier", "later"], level: _Level, column: _Index, row: _Index) -> Response:
        return _jpeg(comparer.tile(pair, side, level, column, row))

    @routes.get("/download")
    def download(format: str) -> Response:
        return downloads.download_comparison(workspace.survey, format)

    return routes


def _step_routes(workspace: Workspace, journal: Journal) -> APIRouter:
    routes, cache = APIRouter(), workspace.cache

    def taken(step: Step) -> JSONResponse:
        """With its photo as it is now, unless that has left or has no result."""
        name = next((photo.name for photo in workspace.survey.record.photos if photo.key == step.photo), None)
        answer = step.model_dump(exclude={"photo", "change"}) | {"name": name, "journal": _next_moves(journal)}
        with suppress(CrackgaugeError):
            answer["photo"] = name and cache.view(name)
        return JSONResponse(answer)

    @routes.post("/step")
    def take(request: Annotated[requests.Step, Body()]) -> JSONResponse:
        return taken(journal.take(request.id, lambda: editing.plan(cache, request)))

    @routes.post("/journal/{way}")
    def move(way: Literal["undo", "redo"]) -> JSONResponse:
        return taken(journal.move(way))

    return routes


def _next_moves(journal: Journal) -> dict[str, str | None]:
    stacks = journal.read()
    return {way: steps[-1].text if steps else None for way, steps in (("undo", stacks.done), ("redo", stacks.undone))}


def _survey_routes(workspace: Workspace, journal: Journal, intake: Intake) -> APIRouter:
    routes, cache, updater = APIRouter(), workspace.cache, workspace.updater

    @routes.get("/survey")
    def survey(since: str = "", photo: str = "") -> JSONResponse:
        """The page asks this all the time, so the list comes only if it has changed `since` that revision."""
        work = {"inspecting": updater.inspecting, "trouble": updater.trouble, "comparing": workspace.comparer.status()}
        revision = digest(cache.revision(), stamp(journal.path), intake.revision)
        answer: dict[str, Any] = work | {"revision": revision}
        if revision != since:
            last_batch = [file["fate"] for batch in intake.account(only_last=True) for file in batch["files"]]
            answer |= {
                "rows": list(cache.rows().values()),
                "survey": settings.view(workspace.survey.record) | {"folder": as_text(workspace.survey.folder.root)},
                "journal": _next_moves(journal),
                "added": Counter(last_batch),
            }
        with suppress(CrackgaugeError):  # it has left the survey
            answer["stamp"] = workspace.survey.stamp(photo)
        return JSONResponse(answer)

    @routes.post("/settings")
    def configure(request: requests.Settings) -> None:
        settings.change(workspace, request)

    @routes.get("/batches")
    def account() -> JSONResponse:
        return JSONResponse(intake.account())

    @routes.post("/batches")
    def expect(files: list[requests.OfferedFile]) -> list[str | None]:
        return intake.expect(files)

    @routes.put("/upload")
    async def upload(id: str, request: Request) -> None:
        await intake.receive(id, request.stream())

    @routes.post("/export")
    def export(request: requests.Export) -> list[str]:
        return downloads.export(workspace, request)

    @routes.get("/download")
    def download(format: str) -> Response:
        return downloads.download(workspace.survey, format)

    return routes
