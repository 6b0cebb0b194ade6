"""Health exports to import. A time is a day of March 2020 and a clock, such as "09 08:00", in UTC."""

HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE HealthData [\n<!ELEMENT HealthData ANY>\n]>\n'


def when(start, end=None, offset="+0000"):
    return f'startDate="2020-03-{start}:00 {offset}" endDate="2020-03-{end or start}:00 {offset}"'


def record(kind, value, unit, start, end=None, source="Phone", offset="+0000"):
    given = f'sourceName="{source}" unit="{unit}" value="{value}" {when(start, end, offset)}'
    return f'<Record type="HKQuantityTypeIdentifier{kind}" {given}/>'


def steps(count, start, end=None, **more):
    return record("StepCount", count, "count", start, end, **more)


def sleep(stage, start, end, source="Watch"):
    given = f'sourceName="{source}" value="HKCategoryValueSleepAnalysis{stage}" {when(start, end)}'
    return f'<Record type="HKCategoryTypeIdentifierSleepAnalysis" {given}/>'


def workout(activity, minutes, start, more="", inside="", source="Watch"):
    given = f'duration="{minutes}" durationUnit="min" sourceName="{source}" {when(start)} {more}'
    return f'<Workout workoutActivityType="HKWorkoutActivityType{activity}" {given}>{inside}</Workout>'


def export(*elements, made="10 09:30", head=HEAD):
    lines = ['<HealthData locale="en_GB">', f'<ExportDate value="2020-03-{made}:00 +0000"/>', *elements]
    return (head + "\n".join([*lines, "</HealthData>\n"])).encode()


def upload(user, data, name="export.zip"):
    """In this process. Gives the import as the API shows it."""
    reply = user.client.post(f"/api/v1/health/upload?name={name}", data, content_type="application/octet-stream")
    assert reply.status_code == 202, reply.text
    return user.api("get", f"health/imports/{reply.json()['id']}").json()


def days(user, metric):
    """By the day of the month."""
    return {
        int(day[-2:]): value for day, value in user.api("get", f"health/days?metric={metric}").json()["days"].items()
    }
