"""The app's addresses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from crackgauge.api.survey import Survey
from crackgauge.errors import CrackgaugeError, StaleError, UsageError
from crackgauge.review import editing, requests, uploads, views
from crackgauge.review.cache import SurveyCache
from crackgauge.review.downloads import download
from crackgauge.review.guard import MAX_UPLOAD_BYTES, Guard
from crackgauge.review.updater import BackgroundUpdater
from crackgauge.sizes.display import Units
from crackgauge.sizes.standard import STANDARDS
from crackgauge.summary.entries import ReportOptions
from crackgauge.survey.formats import parse_formats

STATIC = Path(__file__).parent / "static"
_Index = Annotated[int, Query(ge=0, le=10**6)]
_Coordinate = Annotated[float, Query(ge=-1e7, le=1e7)]


class ReportSettings(BaseModel):
    standard: str | None = None
    units: Units | None = None
    title: str | None = None
    project: str | None = None
    inspector: str | None = None
    date: str | None = None


def create_app(folder: Path, token: str, port: int) -> Guard:
    cache = SurveyCache(Survey(folder))
    cache.rows()  # read once now, so that the page need not wait for it
    updater = BackgroundUpdater(folder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        for photo in uploads.unfinished(cache.survey):
            updater.inspect_soon(photo)
        yield
        updater.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    page = (STATIC / "index.html").read_text("utf-8").replace("TOKEN", token)
    app.get("/")(lambda: HTMLResponse(page, headers={"cache-control": "no-store"}))
    app.include_router(_photo_routes(cache, updater), prefix=f"/{token}")
    app.include_router(_survey_routes(cache, updater), prefix=f"/{token}")
    app.mount(f"/{token}/static", StaticFiles(directory=STATIC))
    for kind in (CrackgaugeError, OSError, RequestValidationError):
        app.exception_handler(kind)(_refusal)
    return Guard(app, token, port)


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"message": f"{fault['loc'][-1]}: {fault['msg']}"}, 422)
    status = 409 if isinstance(error, StaleError) else 500 if isinstance(error, OSError) else 400
    return JSONResponse({"message": str(error)}, status)


def _photo_routes(cache: SurveyCache, updater: BackgroundUpdater) -> APIRouter:
    routes = APIRouter()

    @routes.get("/photo")
    def photo(name: str) -> JSONResponse:
        return JSONResponse(cache.view(cache.stored(name)))

    @routes.get("/tile")
    def tile(name: str, level: Annotated[int, Query(ge=0, le=20)], column: _Index, row: _Index) -> Response:
        content = cache.pyramid(name).tile(level, column, row)
        return Response(content, media_type="image/jpeg", headers={"cache-control": "private, max-age=3600"})

    @routes.get("/spot")
    def spot(name: str, version: str, crack: int, x: _Coordinate, y: _Coordinate) -> dict[str, Any]:
        if (opened := cache.stored(name)).version != version:
            raise StaleError
        picked = editing.crack_of(opened.result, crack)
        return views.spot(cache.pyramid(name).photo, opened.result, picked, (x, y), cache.survey.record.presentation)

    @routes.post("/edit")
    def edit(name: str, request: Annotated[requests.Request, Body()]) -> JSONResponse:
        edited = editing.edit(cache, name, request)
        updater.refresh_soon()
        return JSONResponse(cache.view(edited))

    return routes


def _survey_routes(cache: SurveyCache, updater: BackgroundUpdater) -> APIRouter:
    routes = APIRouter()

    @routes.get("/survey")
    def survey() -> JSONResponse:
        record, progress = cache.survey.record, (updater.done, updater.total)
        shown = record.presentation
        standard = shown.standard.name if shown.standard else "none"
        return JSONResponse(
            {
                "photos": cache.rows(),
                "shown": shown.model_dump() | {"standard": standard},
                "standards": ["none", *STANDARDS, *record.own_standards],
                "progress": progress,
                "trouble": updater.trouble,
                "upload_limit": MAX_UPLOAD_BYTES,
            }
        )

    @routes.post("/shown")
    def present(shown: ReportSettings) -> None:
        if shown.standard not in (None, "none", *STANDARDS, *cache.survey.record.own_standards):
            raise UsageError("a standard of your own is given on the command line, with `export --standard`")
        updater.configure(ReportOptions(**shown.model_dump()))

    @routes.put("/upload")
    async def upload(name: str, request: Request) -> dict[str, str]:
        photo = await uploads.receive(cache.survey.folder, name, request.stream())
        updater.inspect_soon(photo)
        return {"name": photo.name}

    @routes.post("/export")
    def export(name: str) -> dict[str, list[str]]:
        outcome = updater.export(parse_formats([name]))
        if name in outcome.unwritten:
            raise UsageError(outcome.unwritten[name])
        return {"remarks": outcome.written.get(name, [])}

    @routes.get("/download")
    def get_export(name: str) -> Response:
        return download(cache.survey, name)

    return routes
