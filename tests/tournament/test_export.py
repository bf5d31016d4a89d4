import hashlib
import json

import pytest

from dealer.errors import DealerError, Refusal
from dealer.storage.grade_store import GradeStore
from dealer.tournament.audit import verify_export


def play_one_round(driver, **options):
    driver.launch("ann", rounds=1, **options).play("ann", 5, "stand")


def test_a_record_ranked_by_skill_waits_for_its_grades(driver):
    play_one_round(driver, rank_by="skill")
    with pytest.raises(Refusal, match="grading is at 0%"):
        driver.read_export(timeout=0)
    footer = json.loads(driver.read_export()[-1])
    assert footer["graded"] and footer["standings"][0]["bestShare"] is not None


def test_a_record_ranked_by_chips_does_not_need_grades(driver):
    play_one_round(driver)
    assert not json.loads(driver.read_export(timeout=0)[-1])["graded"]


@pytest.mark.parametrize("first_timeout", [0, 60], ids=["before grading", "after grading"])
def test_the_published_hash_is_that_of_every_download(driver, first_timeout):
    play_one_round(driver)
    key = driver.current.id
    first = driver.read_export(timeout=first_timeout)
    assert driver.read_export() == first
    published = driver.current.record_sha256
    assert published == hashlib.sha256("\n".join([*first, ""]).encode()).hexdigest()
    driver.close()
    GradeStore(driver.path).delete_files()
    driver.launch(resume=True)
    assert driver.read_export(key, timeout=0) == first
    assert driver.service.spectators.get_summary(key).record_sha256 == published
    assert verify_export(first, sha256=published).sha256 == published
    with pytest.raises(DealerError, match="SHA-256 is"):
        verify_export(first, sha256="0" * 64)
