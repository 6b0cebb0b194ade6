def ids(ada):
    return {"device_id": ada.devices.create(browser=f"{ada.pk:032}", label="Firefox").pk}
