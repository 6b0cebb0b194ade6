from skillhub.evals.models import Item, Run, Side


def ids(user):
    run = Run.objects.create(owner=user, name="Diary")
    Side.objects.create(run=run, kind="draft")
    Item.objects.create(run=run, number=1, title="Hi", needs_model=False, case={"prompt": "Hi"})
    return {"test_run_id": run.pk}
