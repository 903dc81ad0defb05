package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.ast.CType;
import java.util.ArrayList;
import java.util.List;

/** A dimension of an image, with its names in messages and in OpenCL C. */
enum ImageDimension {
  WIDTH("x", "width", "get_image_width"),
  HEIGHT("y", "height", "get_image_height"),
  DEPTH("z", "depth", "get_image_depth"),
  LAYER("layer", "layer count", "get_image_array_size");

  final String coordinateName;
  final String extentName;
  final String queryFunction;

  ImageDimension(String coordinateName, String extentName, String queryFunction) {
    this.coordinateName = coordinateName;
    this.extentName = extentName;
    this.queryFunction = queryFunction;
  }

  /** Returns the dimension of each component of an access's coordinate. */
  static List<ImageDimension> listFor(CheckSite.ImageAccess site) {
    String typeName = ((CType.Image) site.getImage().type()).name();
    List<ImageDimension> dimensions = new ArrayList<>(List.of(WIDTH));
    if (!typeName.startsWith("image1d")) {
      dimensions.add(HEIGHT);
    }
    if (typeName.startsWith("image3d")) {
      dimensions.add(DEPTH);
    }
    if (typeName.contains("_array")) {
      dimensions.add(LAYER);
    }
    return dimensions;
  }
}
