def ids(ada):
    own = f"{ada.pk:032}"
    return {"device_id": ada.devices.create(browser=own, endpoint_digest=own, label="Firefox").pk}
